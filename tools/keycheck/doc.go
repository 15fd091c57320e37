// Package keycheck holds the test that checks the product's string keys, so that a misspelt one
// cannot read as zero. A constant key of a wire.Object must be a member in its engine's spec, and one
// of a tfvalue.Object an attribute of the types that its package serves. The file undescribed.txt
// lists the keys that are neither.
package keycheck
