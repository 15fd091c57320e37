"""Prints what cloud-init makes of each unpacked image, as a JSON list.

It calls only cloud-init's parsers and renderers, which change nothing on this machine.
"""
import json
import logging
import os
import sys
import types

import yaml
from cloudinit import helpers, sources, user_data, util
from cloudinit.config import schema
from cloudinit.handlers.cloud_config import CloudConfigPartHandler
from cloudinit.net import eni, netplan, network_state
from cloudinit.sources import DataSourceConfigDrive, DataSourceNoCloud
from cloudinit.sources.helpers import openstack


class Complaints(logging.Handler):
    def __init__(self):
        super().__init__(logging.WARNING)
        self.messages = []

    def emit(self, record):
        self.messages.append(record.getMessage())


def read_nocloud(directory):
    files = util.pathprefix2dict(directory, ["user-data", "meta-data", "vendor-data", "network-config"])
    seed = DataSourceNoCloud._merge_new_seed({"meta-data": {}, "network-config": None}, files)
    return seed["meta-data"], seed["user-data"], seed["vendor-data"], seed["network-config"]


def read_config_drive(directory):
    drive = DataSourceConfigDrive.read_config_drive(directory)
    drive["metadata"]["public-keys"] = sources.normalize_pubkey_data(drive["metadata"].get("public_keys"))
    network = None
    if drive.get("networkdata"):
        network = openstack.convert_net_json(drive["networkdata"], known_macs={})
    elif drive.get("network_config"):
        network = eni.convert_eni_data(drive["network_config"])
    return drive["metadata"], drive["userdata"], sources.convert_vendordata(drive.get("vendordata")), network


def unpack(data, paths, scripts):
    """Returns the merged cloud-config parts of user or vendor data, and collects its scripts."""
    handler = CloudConfigPartHandler(paths)
    handler.cloud_buf = {}
    for part in user_data.UserDataProcessor(paths).process(data or "").walk():
        if part.get_content_type() == "text/cloud-config":
            handler._merge_part(util.fully_decoded_payload(part), {})
        elif part.get_content_type() == "text/x-shellscript":
            scripts.append(util.decode_binary(util.fully_decoded_payload(part)))
    return handler.cloud_buf


def read(directory):
    complaints = Complaints()
    logging.getLogger().handlers = [complaints]
    reader = read_config_drive if os.path.isdir(directory + "/openstack") else read_nocloud
    metadata, user, vendor, network = reader(directory)
    instance = types.SimpleNamespace(get_instance_id=lambda: metadata["instance-id"])
    paths, scripts = helpers.Paths({"cloud_dir": directory, "run_dir": directory}, instance), []
    config = util.mergemanydict([unpack(user, paths, scripts), unpack(vendor, paths, scripts)])
    schema.validate_cloudconfig_schema(config, schema.get_schema(), strict=True)
    result = {"metadata": metadata, "config": config, "scripts": scripts, "fallback": not network}
    if network:
        state = network_state.parse_net_config_data(network, skip_broken=False)
        rendered = yaml.safe_load(netplan.Renderer({"features": ["ipv6-mtu"]})._render_content(state))
        result["netplan"] = (rendered or {}).get("network", {}).get("ethernets")
        result["interfaces"] = eni.network_state_to_eni(state)
    result["complaints"] = complaints.messages
    return result


json.dump([read(directory) for directory in sys.argv[1:]], sys.stdout)
