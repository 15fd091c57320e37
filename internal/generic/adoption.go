package generic

// Adoption is what "virtform adopt" knows of a resource type besides its fields. It is generated.
type Adoption struct {
	// Noun is the type's name without its prefix.
	Noun string
	// File names the configuration file for the type's resources, without its extension.
	File string
	// LeaveOut says why no object of the type is adopted. It is empty for a type that is adopted.
	LeaveOut string
	// SameAs names the adopted type whose objects this type can manage too.
	SameAs string
	// LeaveOutIf maps a condition to the reason for leaving out the objects that meet it. A condition has the
	// form "attribute=pattern".
	LeaveOutIf map[string]string
	// Hide lists the paths of attributes that are never written.
	Hide []string
	// Secrets maps an attribute to the condition under which a variable supplies it. An attribute that has a
	// write-only form and is not listed always gets a variable.
	Secrets map[string]string
	// References holds the objects that an attribute can name, by the attribute's path.
	References map[string][]Reference
}

// Reference says that a value can name an object of another type.
type Reference struct {
	// Type is the full name of a resource or a data source, and Attribute is the one that the value repeats.
	Type, Attribute string
	// Before and After are patterns for the rest of the value.
	Before, After string
}
