package config

// Adopt tells "virtform adopt" what does not follow from the entries. Types are named by their entries.
type Adopt struct {
	// Files maps the name of a file to patterns of the types that go into it.
	Files map[string][]string `yaml:"files"`
	// References applies to the attributes of these names in every type, at any depth.
	References map[string][]string    `yaml:"references"`
	Types      map[string]AdoptedType `yaml:"types"`
}

// AdoptedType holds the marks of one resource.
type AdoptedType struct {
	LeaveOut   string            `yaml:"leave_out"`
	SameAs     string            `yaml:"same_as"`
	LeaveOutIf map[string]string `yaml:"leave_out_if"`
	Hide       []string          `yaml:"hide"`
	Secrets    map[string]string `yaml:"secrets"`
	// References maps an attribute's path to the forms of its value, such as "vm:{vm.vm_id}".
	References map[string][]string `yaml:"references"`
}
