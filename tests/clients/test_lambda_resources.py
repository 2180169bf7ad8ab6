"""Layers, URLs, invoke configs, event sources, code signing and capacity providers."""

import json

import pytest
from simulator import ACCOUNT, refused, zipped

IPV, RCE, RNF = (
    "InvalidParameterValueException",
    "ResourceConflictException",
    "ResourceNotFoundException",
)
FN = {"FunctionName": "fn"}
QUEUE = f"arn:aws:sqs:us-east-1:{ACCOUNT}:queue"


@pytest.fixture
def arn(sim):
    return sim.function("")["FunctionArn"]


def test_layers(lam):
    layer = {"LayerName": "shared"}
    for runtime in ["nodejs20.x", "nodejs20.x", "python3.12"]:
        newest = lam.publish_layer_version(
            **layer,
            Content={"ZipFile": zipped({"a": ""})},
            CompatibleRuntimes=[runtime],
        )
    pages = lam.get_paginator("list_layer_versions").paginate(**layer, MaxItems=2)
    assert list(pages.search("LayerVersions[].Version")) == [3, 2, 1]
    [listed] = lam.list_layers(CompatibleRuntime="nodejs20.x")["Layers"]
    assert listed["LatestMatchingVersion"]["Version"] == 2
    assert (
        lam.get_layer_version_by_arn(Arn=newest["LayerVersionArn"])["Content"]
        == newest["Content"]
    )
    version = {**layer, "VersionNumber": 3}
    lam.add_layer_version_permission(
        **version,
        StatementId="org",
        Action="lambda:GetLayerVersion",
        Principal="*",
        OrganizationId="o-0123456789",
    )
    [statement] = json.loads(lam.get_layer_version_policy(**version)["Policy"])[
        "Statement"
    ]
    assert statement["Condition"] == {
        "StringEquals": {"aws:PrincipalOrgID": "o-0123456789"}
    }
    lam.remove_layer_version_permission(**version, StatementId="org")
    with refused(RNF):
        lam.get_layer_version_policy(**version)
    lam.delete_layer_version(**version)
    lam.delete_layer_version(**version)
    with refused(RNF):
        lam.get_layer_version(**version)
    assert (
        lam.publish_layer_version(**layer, Content={"ZipFile": zipped({"a": ""})})[
            "Version"
        ]
        == 4
    )


def test_urls(lam, arn):
    created = lam.create_function_url_config(**FN, AuthType="NONE", Cors={"MaxAge": 5})
    assert created["FunctionUrl"].endswith(".lambda-url.us-east-1.on.aws/")
    with refused(RCE, "FunctionUrlConfig exists for this Lambda function"):
        lam.create_function_url_config(**FN, AuthType="NONE")
    for qualifier in ["1", "$LATEST"]:
        with refused("ValidationException"):
            lam.create_function_url_config(**FN, AuthType="NONE", Qualifier=qualifier)
    lam.update_function_url_config(**FN, Cors={}, InvokeMode="RESPONSE_STREAM")
    [config] = lam.list_function_url_configs(**FN)["FunctionUrlConfigs"]
    assert (config["FunctionArn"], config["InvokeMode"], "Cors" in config) == (
        arn,
        "RESPONSE_STREAM",
        False,
    )
    lam.delete_function_url_config(**FN)
    with refused(RNF, "The resource you requested does not exist."):
        lam.get_function_url_config(**FN)


def test_put_replaces_an_invoke_config_and_update_merges(lam, arn):
    def to(destination):
        return {"DestinationConfig": {"OnFailure": {"Destination": destination}}}

    for settings, message in [
        ({}, "at least one of"),
        (to(arn), "for itself"),
        (to(arn + "2"), "is invalid"),
    ]:
        with refused(IPV, message):
            lam.put_function_event_invoke_config(**FN, **settings)
    lam.put_function_event_invoke_config(**FN, **to(QUEUE))
    merged = lam.update_function_event_invoke_config(**FN, MaximumRetryAttempts=0)
    assert merged["FunctionArn"] == f"{arn}:$LATEST"
    assert merged["DestinationConfig"] == {
        "OnSuccess": {},
        "OnFailure": {"Destination": QUEUE},
    }
    lam.put_function_event_invoke_config(**FN, MaximumEventAgeInSeconds=60)
    [replaced] = lam.list_function_event_invoke_configs(**FN)[
        "FunctionEventInvokeConfigs"
    ]
    assert (
        replaced["DestinationConfig"]["OnFailure"],
        "MaximumRetryAttempts" in replaced,
    ) == ({}, False)
    lam.delete_function_event_invoke_config(**FN)
    with refused(RNF, "doesn't have an EventInvokeConfig"):
        lam.get_function_event_invoke_config(**FN)


def test_a_mapping_passes_through_its_states(sim, lam, arn):
    filters = {"Filters": [{"Pattern": "{}"}]}
    created = lam.create_event_source_mapping(
        **FN, EventSourceArn=QUEUE, FilterCriteria=filters, Tags={"a": "b"}
    )
    mapping = {"UUID": created["UUID"]}
    assert (created["State"], created["BatchSize"], created["FunctionArn"]) == (
        "Creating",
        10,
        arn,
    )
    assert lam.list_tags(Resource=created["EventSourceMappingArn"])["Tags"] == {
        "a": "b"
    }
    with refused("ResourceInUseException"):
        lam.delete_event_source_mapping(**mapping)
    with refused(RCE, created["UUID"]):
        lam.create_event_source_mapping(**FN, EventSourceArn=QUEUE)
    for change, passing, resting in [
        ({"Enabled": False}, "Disabling", "Disabled"),
        ({"Enabled": True}, "Enabling", "Enabled"),
        ({"FilterCriteria": {}}, "Updating", "Enabled"),
    ]:
        sim.advance(2)
        assert lam.update_event_source_mapping(**mapping, **change)["State"] == passing
        sim.advance(2)
        [listed] = lam.list_event_source_mappings(**FN)["EventSourceMappings"]
        assert (listed["State"], "FilterCriteria" in listed) == (
            resting,
            "Enabled" in change,
        )
    assert lam.delete_event_source_mapping(**mapping)["State"] == "Deleting"
    sim.advance(2)
    with refused(RNF):
        lam.get_event_source_mapping(**mapping)


def test_a_stream_needs_a_starting_position(lam, arn):
    stream = {**FN, "EventSourceArn": f"arn:aws:kinesis:us-east-1:{ACCOUNT}:stream/s"}
    with refused(IPV, "startingPosition"):
        lam.create_event_source_mapping(**stream)
    created = lam.create_event_source_mapping(**stream, StartingPosition="LATEST")
    assert (created["BatchSize"], created["MaximumRetryAttempts"]) == (100, -1)


def test_code_signing(lam, arn):
    publishers = {
        "SigningProfileVersionArns": [
            f"arn:aws:signer:us-east-1:{ACCOUNT}:/signing-profiles/p/1"
        ]
    }
    created = lam.create_code_signing_config(AllowedPublishers=publishers)[
        "CodeSigningConfig"
    ]
    config = {"CodeSigningConfigArn": created["CodeSigningConfigArn"]}
    assert lam.list_code_signing_configs()["CodeSigningConfigs"] == [created]
    lam.put_function_code_signing_config(**FN, **config)
    assert lam.list_functions_by_code_signing_config(**config)["FunctionArns"] == [arn]
    lam.update_code_signing_config(
        **config, CodeSigningPolicies={"UntrustedArtifactOnDeployment": "Enforce"}
    )
    with refused("CodeVerificationFailedException"):
        lam.update_function_code(**FN, ZipFile=zipped({"a": ""}))
    with refused(RCE):
        lam.delete_code_signing_config(**config)
    lam.delete_function_code_signing_config(**FN)
    assert "CodeSigningConfigArn" not in lam.get_function_code_signing_config(**FN)
    lam.delete_code_signing_config(**config)
    with refused(RNF):
        lam.get_code_signing_config(**config)


def test_recursion_and_runtime_updates(lam, arn):
    assert lam.get_function_recursion_config(**FN)["RecursiveLoop"] == "Terminate"
    assert (
        lam.put_function_recursion_config(**FN, RecursiveLoop="Allow")["RecursiveLoop"]
        == "Allow"
    )
    assert lam.get_runtime_management_config(**FN)["UpdateRuntimeOn"] == "Auto"
    with refused(IPV):
        lam.put_runtime_management_config(**FN, UpdateRuntimeOn="Manual")
    pinned = "arn:aws:lambda:us-east-1::runtime:" + "0" * 64
    lam.put_runtime_management_config(
        **FN, UpdateRuntimeOn="Manual", RuntimeVersionArn=pinned
    )
    assert lam.get_function_configuration(**FN)["RuntimeVersionConfig"] == {
        "RuntimeVersionArn": pinned
    }


def test_a_capacity_provider_and_its_functions(sim, lam):
    name = {"CapacityProviderName": "fleet"}
    created = lam.create_capacity_provider(
        **name,
        VpcConfig={"SubnetIds": ["subnet-1"], "SecurityGroupIds": ["sg-1"]},
        PermissionsConfig={"CapacityProviderOperatorRoleArn": sim.role("operator")},
    )["CapacityProvider"]
    assert created["State"] == "Pending"
    on_fleet = {
        "LambdaManagedInstancesCapacityProviderConfig": {
            "CapacityProviderArn": created["CapacityProviderArn"]
        }
    }
    function = sim.function(
        "",
        CapacityProviderConfig=on_fleet,
        MemorySize=16384,
        PublishTo="LATEST_PUBLISHED",
    )
    assert function["Version"] == "$LATEST.PUBLISHED"
    published, scaling = (
        {**FN, "Qualifier": "$LATEST.PUBLISHED"},
        {"MaxExecutionEnvironments": 5},
    )
    lam.put_function_scaling_config(**published, FunctionScalingConfig=scaling)
    assert (
        lam.get_function_scaling_config(**published)["AppliedFunctionScalingConfig"]
        == scaling
    )
    lam.update_capacity_provider(
        **name, CapacityProviderScalingConfig={"MaxVCpuCount": 20}
    )
    [active] = lam.list_capacity_providers(State="Active")["CapacityProviders"]
    assert active["CapacityProviderScalingConfig"] == {
        "MaxVCpuCount": 20,
        "ScalingMode": "Auto",
    }
    assert (
        len(lam.list_function_versions_by_capacity_provider(**name)["FunctionVersions"])
        == 2
    )
    with refused(RCE, "in use"):
        lam.delete_capacity_provider(**name)
    lam.delete_function(**FN)
    assert (
        lam.delete_capacity_provider(**name)["CapacityProvider"]["State"] == "Deleting"
    )
    sim.advance(2)
    with refused(RNF):
        lam.get_capacity_provider(**name)
