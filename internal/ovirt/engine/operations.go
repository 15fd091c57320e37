package engine

// The ids of the operations that this package calls by itself.
const (
	opRoot       = "GetApi"
	opListEvents = "ListEvents"
	opListJobs   = "ListJobs"

	opGetVM               = "GetVm"
	opStartVM             = "StartVm"
	opShutdownVM          = "ShutdownVm"
	opStopVM              = "StopVm"
	opListReportedDevices = "ListVmReportedDevices"

	opGetAffinityGroup = "GetClusterAffinityGroup"

	opListVMTags    = "ListVmTags"
	opAddVMTag      = "AddVmTag"
	opRemoveVMTag   = "RemoveVmTag"
	opListVMLabels  = "ListVmAffinityLabels"
	opAddVMLabel    = "AddVmAffinityLabel"
	opRemoveVMLabel = "RemoveVmAffinityLabel"

	opListNICs  = "ListVmNics"
	opAddNIC    = "AddVmNic"
	opUpdateNIC = "UpdateVmNic"
	opRemoveNIC = "RemoveVmNic"

	opListAttachments  = "ListVmDiskAttachments"
	opGetAttachment    = "GetVmDiskAttachment"
	opAddAttachment    = "AddVmDiskAttachment"
	opUpdateAttachment = "UpdateVmDiskAttachment"
	opRemoveAttachment = "RemoveVmDiskAttachment"

	opListDisks  = "ListDisks"
	opGetDisk    = "GetDisk"
	opAddDisk    = "AddDisk"
	opUpdateDisk = "UpdateDisk"
	opMoveDisk   = "MoveDisk"
	opRemoveDisk = "RemoveDisk"

	opGetTransfer      = "GetImageTransfer"
	opListTransfers    = "ListImageTransfers"
	opAddTransfer      = "AddImageTransfer"
	opFinalizeTransfer = "FinalizeImageTransfer"
	opCancelTransfer   = "CancelImageTransfer"
)
