package ovirt

import (
	"cmp"
	"slices"
)

const affinityPermit = "manipulate_affinity_groups"

func labelCollection() *collection {
	return rules{
		required:   []string{"name"},
		defaults:   doc{"read_only": false, "has_implicit_affinity_group": false},
		readOnly:   []string{"description", "comment"},
		createOnly: []string{"has_implicit_affinity_group"},
		check: func(_ *call, ch change) error {
			return cmp.Or(
				checkNotReadOnly(ch.before),
				checkName(ch.str("name"), anyScriptName, 50),
				conflictIf(ch.nameTaken(affinityLabels), "The label name already exists."),
			)
		},
		checkRemove: func(c *call, label *object) error {
			inUse := len(c.where(assignedLabels, "id", label.id)) > 0
			return cmp.Or(
				checkNotReadOnly(label.doc),
				conflictIf(inUse, "The label is not empty: it is assigned to VMs or Hosts."),
			)
		},
		afterRemove: func(_ *call, label *object) {
			label.removeFromLists(affinityGroups, "vm_labels.affinity_label")
			label.removeFromLists(affinityGroups, "host_labels.affinity_label")
		},
	}.apply(&collection{
		kind: affinityLabels, access: writesNeed(tagPermit).forAdmins(),
		children: []*collection{labelledCollection(vms), labelledCollection(hosts)},
	})
}

func checkNotReadOnly(label doc) error {
	return conflictIf(label.isTrue("read_only"), "The label is read-only.")
}

func assignedLabelCollection() *collection {
	return assignmentCollection(assignedLabels, affinityLabels, "id")
}

// viewStub shows a member of a group or a label by its id and name alone.
func viewStub(_ *call, o *object, d doc) {
	clear(d)
	d.copyFrom(o.doc, "id", "name")
}

// labelledCollection serves the VMs or hosts that have a label.
func labelledCollection(k *kind) *collection {
	return &collection{
		kind: k, view: viewStub, access: writesNeed(tagPermit).forAdmins(), addReturnsOK: true,
		list: func(c *call, label *object) []*object {
			return filter(parents(c.where(assignedLabels, "id", label.id)), func(owner *object) bool { return owner.kind == k })
		},
		add: func(c *call, label *object) (*object, error) {
			owner, err := c.resolveMember(k)
			if err == nil {
				_, err = assign(owner, assignedLabels, label)
			}
			return owner, err
		},
		detach: func(_ *call, label, owner *object) error {
			return unassign(owner.child(assignedLabels, label.id), label)
		},
	}
}

func (c *call) resolveMember(k *kind) (*object, error) {
	if err := c.require("id|name"); err != nil {
		return nil, err
	}
	return c.resolve(k, c.body)
}

// groupList is one of an affinity group's lists of members.
type groupList struct {
	segment, field string
	kind           *kind
}

func (l groupList) path() string { return l.field + "." + l.kind.element }

var groupLists = []groupList{
	{"vms", "vms", vms}, {"hosts", "hosts", hosts}, {"vmlabels", "vm_labels", affinityLabels},
	{"hostlabels", "host_labels", affinityLabels},
}

func affinityGroupCollection() *collection {
	off := doc{"enabled": false, "enforcing": false, "positive": false}
	defaults := doc{"priority": 1.0, "vms_rule": off, "hosts_rule": off, "broken": false}
	var children []*collection
	for _, list := range groupLists {
		defaults[list.path()] = []doc{}
		children = append(children, list.collection())
	}
	return rules{
		required: []string{"name"},
		defaults: defaults,
		readOnly: []string{"vms_rule", "hosts_rule", "positive", "enforcing", "broken", "comment"},
		check:    checkAffinityGroup,
	}.apply(&collection{
		kind: affinityGroups, access: writesNeed(affinityPermit).forAdmins(), children: children,
		view: viewAffinityGroup,
	})
}

func viewAffinityGroup(_ *call, group *object, d doc) {
	d.set("enforcing", group.get("vms_rule.enforcing"))
	if group.isTrue("vms_rule.enabled") {
		d.set("positive", group.get("vms_rule.positive"))
	}
}

// mergeRule applies a request to an affinity rule. The engine stores one of off, positive and negative, so
// "enabled" has no effect without "positive", and "positive" alone enables the rule.
func mergeRule(rule, sent doc) {
	if sent.isFalse("enabled") {
		rule.with(doc{"enabled": false, "positive": false})
	} else if sent.has("positive") {
		rule.with(doc{"enabled": true, "positive": sent.get("positive")})
	}
	rule.merge(sent.only("enforcing"))
}

func checkAffinityGroup(c *call, ch change) error {
	vmsRule := c.body.sub("vms_rule")
	if vmsRule == nil {
		vmsRule = c.body.only("positive", "enforcing")
	}
	mergeRule(ch.sub("vms_rule"), vmsRule)
	mergeRule(ch.sub("hosts_rule"), c.body.sub("hosts_rule"))
	for _, list := range groupLists {
		if !c.body.has(list.field) {
			continue
		}
		members, err := c.resolveAll(list.kind, c.body.docs(list.path()))
		if err = cmp.Or(err, checkGroupMembers(ch.parent, members)); err != nil {
			return err
		}
		ch.set(list.path(), refs(members))
	}
	return cmp.Or(
		checkName(ch.str("name"), anyScriptName, 255),
		badRequestIf(ch.nameTaken(affinityGroups), "The Affinity Group name already exists."),
		checkCollisions(ch.doc, except(ch.parent.list(affinityGroups), ch.self)),
	)
}

func checkGroupMembers(cluster *object, members []*object) error {
	outsideCluster := func(o *object) bool { return o.kind != affinityLabels && !o.is("cluster.id", cluster.id) }
	return badRequestIf(slices.ContainsFunc(members, outsideCluster),
		"A member is not in the cluster of the Affinity Group.")
}

// checkCollisions refuses enforced rules that keep two VMs both together and apart.
func checkCollisions(group doc, others []*object) error {
	enforced := func(d doc) bool { return d.isTrue("vms_rule.enabled") && d.isTrue("vms_rule.enforcing") }
	for _, other := range others {
		if !enforced(group) || !enforced(other.doc) || !other.differs(group, "vms_rule.positive") {
			continue
		}
		theirs := other.column("vms.vm", "id")
		shared := filter(group.column("vms.vm", "id"), func(id string) bool { return slices.Contains(theirs, id) })
		if len(shared) > 1 {
			return conflict("The rules collide with those of the Affinity Group %s.", other.name())
		}
	}
	return nil
}

func (l groupList) collection() *collection {
	return &collection{
		kind: l.kind, segmentOverride: l.segment, view: viewStub, access: writesNeed(affinityPermit).forAdmins(),
		addReturnsOK: true, add: l.add,
		list: func(c *call, group *object) []*object { return c.findAll(l.kind, group.docs(l.path())) },
		detach: func(_ *call, group, o *object) error {
			group.update(doc{l.path(): without(group.docs(l.path()), o.id)})
			return nil
		},
	}
}

func (l groupList) add(c *call, group *object) (*object, error) {
	o, err := c.resolveMember(l.kind)
	if err != nil {
		return nil, err
	}
	desired := group.clone().with(doc{l.path(): slices.Concat(group.docs(l.path()), []doc{o.ref()})})
	isMember := slices.Contains(group.column(l.path(), "id"), o.id)
	err = cmp.Or(
		badRequestIf(isMember, "Duplicate entity: it is already a member of the Affinity Group."),
		// The engine checks neither the cluster of a VM that joins, nor the rules.
		errIf(l.kind != vms, checkGroupMembers(group.parent, []*object{o})),
	)
	if err == nil {
		group.replace(desired)
	}
	return o, err
}
