package proxmox

import (
	"archive/tar"
	"bytes"
	"encoding/xml"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

func init() {
	register(routes{"GET /nodes/{node}/storage/{storage}/import-metadata": onStorage(readImportMetadata)})
}

var (
	// ovaMemberName splits the name of a disk in an OVA into the archive, the member and its format.
	ovaMemberName = regexp.MustCompile(`^(import/[\w.+=-]+\.ova)/([\w .+=-]+\.(qcow2|raw|vmdk))$`)
	powerOfTwo    = regexp.MustCompile(`^\s*byte\s*\*\s*2\s*\^\s*(\d+)\s*$`)
	notInDNSName  = regexp.MustCompile(`[^a-zA-Z0-9.-]`)
)

// placeholderOVF is the descriptor of the placeholder for an OVA from a host other than loopback.
const placeholderOVF = `<Envelope><References><File id="file" href="disk1.vmdk"/></References>
<DiskSection><Disk diskId="disk" fileRef="file" capacity="2" capacityAllocationUnits="byte * 2^30"/></DiskSection>
<VirtualSystem><Name>appliance</Name><OperatingSystemSection id="96"/><VirtualHardwareSection>
<Item><ResourceType>3</ResourceType><VirtualQuantity>1</VirtualQuantity></Item>
<Item><ResourceType>4</ResourceType><VirtualQuantity>1024</VirtualQuantity></Item>
<Item><ResourceType>6</ResourceType><InstanceID>1</InstanceID></Item>
<Item><ResourceType>10</ResourceType><ResourceSubType>VmxNet3</ResourceSubType></Item>
<Item><ResourceType>17</ResourceType><Parent>1</Parent><AddressOnParent>0</AddressOnParent>
<HostResource>ovf:/disk/disk</HostResource></Item></VirtualHardwareSection></VirtualSystem></Envelope>`

func (ref volumeRef) isInOVA() bool { return strings.HasPrefix(ref.format, "ova+") }

// member returns the first file in an OVA whose name matches, or nil. It searches only the bytes kept in memory.
func (ref volumeRef) member(matches func(name string) bool) *blob {
	v := ref.find()
	switch {
	case v == nil:
		return nil
	case v.file.placeholder && matches("appliance.ovf"):
		return newBlob([]byte(placeholderOVF))
	case v.file.placeholder && matches("disk1.vmdk"):
		return v.file
	}
	members := tar.NewReader(bytes.NewReader(v.file.head))
	for header, err := members.Next(); err == nil; header, err = members.Next() {
		if matches(header.Name) {
			head, _ := io.ReadAll(members) // The member may end after the kept bytes.
			return &blob{head: head, length: header.Size}
		}
	}
	return nil
}

// These are the resource types of OVF's hardware items.
const (
	ovfProcessor = 3
	ovfMemory    = 4
	ovfNIC       = 10
	ovfDisk      = 17
)

// ovfBuses holds the bus of each resource type that is a disk controller.
var ovfBuses = map[int]string{5: "ide", 6: "scsi", 20: "sata"}

// ovfSystems holds the ostype of the common operating systems, by their OVF id.
var ovfSystems = map[string][]int{
	"l26":   {36, 79, 80, 82, 83, 84, 85, 87, 89, 90, 91, 92, 93, 94, 95, 96, 99, 100, 101, 106, 107, 108, 109},
	"win7":  {103, 105},
	"win8":  {111, 112, 113, 114, 115, 117, 118},
	"win10": {116, 119, 120, 121},
	"win11": {122, 123},
}

// ovfEnvelope is the part of an OVF descriptor that the engine reads.
type ovfEnvelope struct {
	Files []struct {
		ID   string `xml:"id,attr"`
		Name string `xml:"href,attr"`
	} `xml:"References>File"`
	Disks []struct {
		ID       string `xml:"diskId,attr"`
		File     string `xml:"fileRef,attr"`
		Capacity string `xml:"capacity,attr"`
		Unit     string `xml:"capacityAllocationUnits,attr"`
	} `xml:"DiskSection>Disk"`
	Name   string `xml:"VirtualSystem>Name"`
	System struct {
		ID int `xml:"id,attr"`
	} `xml:"VirtualSystem>OperatingSystemSection"`
	Items    []ovfItem `xml:"VirtualSystem>VirtualHardwareSection>Item"`
	Settings []struct {
		Key   string `xml:"key,attr"`
		Value string `xml:"value,attr"`
	} `xml:"VirtualSystem>VirtualHardwareSection>Config"`
}

type ovfItem struct {
	InstanceID, Parent, AddressOnParent, HostResource, ResourceSubType string
	ResourceType, VirtualQuantity                                      int
}

func readImportMetadata(r *request, s *storage) (any, error) {
	ref, err := s.parseName(r.params["volume"])
	if err != nil {
		return nil, err
	}
	if err := r.authorizeVolume(ref, 0); err != nil {
		return nil, err
	}
	descriptor, err := ref.descriptor()
	if err != nil {
		return nil, err
	}
	var envelope ovfEnvelope
	if err := xml.Unmarshal(descriptor.head, &envelope); err != nil {
		return nil, failf("OVF parser terminated unexpectedly trying to parse %s", ref.path())
	}
	folder := s.id + ":import/"
	warnings := []object{}
	if ref.format == "ova" {
		folder = s.id + ":" + ref.name + "/"
		warnings = append(warnings, object{"type": "ova-needs-extracting"})
	}
	arguments := envelope.createArguments()
	disks, order := envelope.disks(folder)
	if len(order) > 0 {
		arguments["boot"] = printBootOrder(order)
	}
	if arguments["bios"] == "ovmf" {
		disks["efidisk0"] = 1
		warnings = append(warnings, object{"type": "efi-state-lost", "key": "bios", "value": "ovmf"})
	}
	return object{
		"type": "vm", "source": ref.name, "create-args": arguments,
		"disks": disks, "net": envelope.nics(), "warnings": warnings,
	}, nil
}

// descriptor returns the OVF file that the volume is or holds.
func (ref volumeRef) descriptor() (*blob, error) {
	switch {
	case ref.content != "import":
		return nil, failf("invalid content type '%s'", ref.content)
	case ref.format == "ovf" && ref.find() != nil:
		return ref.find().file, nil
	case ref.format == "ovf":
		return nil, failf("can't open '%s' - No such file or directory", ref.path())
	case ref.format != "ova":
		return nil, failf("invalid format")
	}
	if found := ref.member(func(name string) bool { return path.Ext(name) == ".ovf" }); found != nil {
		return found, nil
	}
	return nil, failf("command 'tar -xO --wildcards '--occurrence=1' -f %s '*.ovf'' failed: exit code 2", ref.path())
}

func (e ovfEnvelope) createArguments() object {
	arguments := object{"ostype": "other"}
	if name := notInDNSName.ReplaceAllString(strings.Join(strings.Fields(e.Name), "-"), ""); name != "" {
		arguments["name"] = name
	}
	for ostype, ids := range ovfSystems {
		if slices.Contains(ids, e.System.ID) {
			arguments["ostype"] = ostype
		}
	}
	for _, item := range e.Items {
		switch item.ResourceType {
		case ovfProcessor:
			arguments["cores"] = item.VirtualQuantity
		case ovfMemory:
			arguments["memory"] = item.VirtualQuantity
		}
	}
	for _, setting := range e.Settings {
		if setting.Key == "firmware" && setting.Value == "efi" {
			arguments["bios"] = "ovmf"
		}
	}
	return arguments
}

// nics returns the NICs by key. A model that the engine does not know becomes e1000.
func (e ovfEnvelope) nics() object {
	nics := object{}
	for _, item := range e.Items {
		if item.ResourceType == ovfNIC {
			model := strings.ToLower(item.ResourceSubType)
			if model != "e1000e" && model != "vmxnet3" {
				model = "e1000"
			}
			nics["net"+strconv.Itoa(len(nics))] = object{"model": model}
		}
	}
	return nics
}

// disks returns the disks by slot, and the slots in the descriptor's order.
func (e ovfEnvelope) disks(folder string) (disks object, order []string) {
	buses, files, byID := values{}, values{}, map[string]object{}
	for _, item := range e.Items {
		buses[item.InstanceID] = ovfBuses[item.ResourceType]
	}
	for _, file := range e.Files {
		files[file.ID] = file.Name
	}
	for _, disk := range e.Disks {
		byID[disk.ID] = object{"volid": folder + files[disk.File]}
		if unit := powerOfTwo.FindStringSubmatch(disk.Unit); unit != nil {
			byID[disk.ID]["size"] = int64(atoi(disk.Capacity)) << atoi(unit[1])
		}
	}
	disks = object{}
	for _, item := range e.Items {
		disk := byID[path.Base(item.HostResource)]
		if item.ResourceType == ovfDisk && disk != nil && buses[item.Parent] != "" {
			key := buses[item.Parent] + item.AddressOnParent
			disks[key] = disk
			order = append(order, key)
		}
	}
	return disks, order
}
