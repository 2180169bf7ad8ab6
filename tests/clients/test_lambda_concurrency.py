"""Aliases, and reserved and provisioned concurrency."""

import json

import pytest
from simulator import refused, zipped

IPV = "InvalidParameterValueException"
LIVE = {"FunctionName": "fn", "Qualifier": "live"}
BROKEN = "throw new Error('no database')"


def says(mark):
    return f"exports.handler = async () => '{mark}'"


def release(sim, lam, source):
    version = lam.update_function_code(
        FunctionName="fn", ZipFile=zipped({"index.js": source}), Publish=True
    )
    sim.advance(2)
    return version["Version"]


def move(lam, version, **more):
    return lam.update_alias(
        FunctionName="fn", Name="live", FunctionVersion=version, **more
    )


def weights(lam):
    return (
        lam.get_alias(FunctionName="fn", Name="live")
        .get("RoutingConfig", {})
        .get("AdditionalVersionWeights")
    )


def status(lam):
    return lam.get_provisioned_concurrency_config(**LIVE)["Status"]


def serving(lam):
    return json.load(lam.invoke(**LIVE)["Payload"])


@pytest.fixture
def alias(sim, lam):
    sim.function(says("one"), Publish=True)
    return lam.create_alias(FunctionName="fn", Name="live", FunctionVersion="1")


@pytest.fixture
def warm(sim, lam, alias):
    lam.put_provisioned_concurrency_config(**LIVE, ProvisionedConcurrentExecutions=2)
    sim.advance(120)


def test_an_alias_keeps_its_weights_until_they_are_cleared(sim, lam, alias):
    assert (alias["Description"], "RoutingConfig" in alias) == ("", False)
    release(sim, lam, says("two"))
    release(sim, lam, says("three"))
    for version, routing, message in [
        ("1", {"2": 0.1, "3": 0.1}, "cannot be greater than 1"),
        ("$LATEST", {"2": 0.1}, "$LATEST is not supported"),
        ("2", {"2": 0.1}, "already included"),
    ]:
        with refused(IPV, message):
            move(lam, version, RoutingConfig={"AdditionalVersionWeights": routing})
    move(lam, "1", RoutingConfig={"AdditionalVersionWeights": {"2": 1.0}})
    assert serving(lam) == "two"
    move(lam, "3")
    assert weights(lam) == {"2": 1.0}
    with refused("ResourceConflictException", "aliases reference it: [live]"):
        lam.delete_function(FunctionName="fn", Qualifier="2")
    with refused(IPV, "Alias with weights"):
        lam.put_provisioned_concurrency_config(
            **LIVE, ProvisionedConcurrentExecutions=1
        )
    move(lam, "3", RoutingConfig={})
    assert (weights(lam), serving(lam)) == (None, "three")


def test_a_warm_up_takes_its_time(sim, lam, alias):
    put = lam.put_provisioned_concurrency_config(
        **LIVE, ProvisionedConcurrentExecutions=2
    )
    assert (put["Status"], put["AllocatedProvisionedConcurrentExecutions"]) == (
        "IN_PROGRESS",
        0,
    )
    sim.advance(119)
    assert status(lam) == "IN_PROGRESS"
    sim.advance(1)
    [config] = lam.list_provisioned_concurrency_configs(FunctionName="fn")[
        "ProvisionedConcurrencyConfigs"
    ]
    assert (config["Status"], config["AvailableProvisionedConcurrentExecutions"]) == (
        "READY",
        2,
    )
    assert config["FunctionArn"] == alias["AliasArn"]


def test_a_crash_on_load_fails_the_warm_up(sim, lam, alias):
    move(lam, release(sim, lam, BROKEN))
    lam.put_provisioned_concurrency_config(**LIVE, ProvisionedConcurrentExecutions=1)
    sim.advance(120)
    config = lam.get_provisioned_concurrency_config(**LIVE)
    assert (config["Status"], config["StatusReason"]) == (
        "FAILED",
        "FUNCTION_ERROR_INIT_FAILURE",
    )


def test_a_moved_alias_serves_the_old_version_until_the_new_one_is_warm(sim, lam, warm):
    moved = move(lam, release(sim, lam, says("two")))
    assert (moved["FunctionVersion"], weights(lam), status(lam), serving(lam)) == (
        "2",
        {"1": 1.0},
        "IN_PROGRESS",
        "one",
    )
    sim.advance(120)
    assert (weights(lam), status(lam), serving(lam)) == (None, "READY", "two")


@pytest.mark.parametrize("cure", ["rollback", "empty_routing", "delete"])
def test_a_broken_release_leaves_the_alias_stuck(sim, lam, warm, cure):
    sim.set(stuck_weight_cleared_by=cure)
    move(lam, release(sim, lam, BROKEN))
    sim.advance(120)
    assert (weights(lam), status(lam), serving(lam)) == ({"1": 1.0}, "FAILED", "one")
    with refused(IPV, "Invalid alias configuration for Provisioned Concurrency"):
        move(lam, release(sim, lam, says("fixed")))
    move(lam, "2", RoutingConfig={})
    assert (weights(lam) is None) == (cure == "empty_routing")
    if cure == "rollback":
        move(lam, "1")
        assert status(lam) == "READY"
    elif cure == "delete":
        with refused(IPV, "Invalid alias configuration"):
            move(lam, "1")
        lam.delete_provisioned_concurrency_config(**LIVE)
    assert weights(lam) is None


def test_the_switches_for_a_moved_alias(sim, lam, warm):
    sim.set(
        repoint_weight_delay=5,
        repoint_status_delay=10,
        repoint_allocated="kept",
        second_repoint="refused",
    )
    sim.set(delete_warm_alias="refused", concurrency_delete=30)
    two, three = release(sim, lam, says("two")), release(sim, lam, says("three"))
    assert "RoutingConfig" not in move(lam, two)
    sim.advance(5)
    assert (weights(lam), status(lam)) == ({"1": 1.0}, "READY")
    sim.advance(5)
    config = lam.get_provisioned_concurrency_config(**LIVE)
    assert (config["Status"], config["AllocatedProvisionedConcurrentExecutions"]) == (
        "IN_PROGRESS",
        2,
    )
    with refused(IPV):
        move(lam, three)
    lam.delete_provisioned_concurrency_config(**LIVE)
    with refused("ResourceConflictException"):
        lam.delete_alias(FunctionName="fn", Name="live")
    sim.advance(30)
    lam.delete_alias(FunctionName="fn", Name="live")


def test_weights_can_be_added_to_a_warm_alias(sim, lam, warm):
    move(
        lam,
        "1",
        RoutingConfig={
            "AdditionalVersionWeights": {release(sim, lam, says("two")): 0.1}
        },
    )
    sim.advance(120)
    assert (weights(lam), status(lam)) == ({"2": 0.1}, "READY")


def test_what_cannot_be_provisioned(sim, lam, warm):
    def put(qualifier, count=1):
        lam.put_provisioned_concurrency_config(
            FunctionName="fn",
            Qualifier=qualifier,
            ProvisionedConcurrentExecutions=count,
        )

    lam.create_alias(FunctionName="fn", Name="head", FunctionVersion="$LATEST")
    for qualifier, count, code, message in [
        ("$LATEST", 1, IPV, "unpublished function versions"),
        ("head", 1, IPV, "unpublished function versions"),
        (
            "1",
            1,
            "ResourceConflictException",
            "Version is pointed by a Provisioned Concurrency alias",
        ),
        ("gone", 1, "ResourceNotFoundException", "Cannot find alias arn"),
        ("9", 1, "ResourceNotFoundException", "Function not found"),
        ("live", 1001, IPV, "greater than account's unreserved concurrency [1000]"),
        ("live", 901, IPV, "below its minimum value of [100]"),
    ]:
        with refused(code, message):
            put(qualifier, count)
    lam.put_function_concurrency(FunctionName="fn", ReservedConcurrentExecutions=2)
    with refused(IPV, "should not be greater than the reservedConcurrentExecution"):
        put("live", 3)
    lam.delete_provisioned_concurrency_config(**LIVE)
    with refused("ProvisionedConcurrencyConfigNotFoundException"):
        status(lam)
    put("1")
    with refused("ResourceConflictException", "already Provisioned version"):
        put("live")


def test_reserved_concurrency(lam, alias):
    with refused(IPV, "below its minimum value of [100]"):
        lam.put_function_concurrency(
            FunctionName="fn", ReservedConcurrentExecutions=901
        )
    lam.put_function_concurrency(FunctionName="fn", ReservedConcurrentExecutions=900)
    assert (
        lam.get_account_settings()["AccountLimit"]["UnreservedConcurrentExecutions"]
        == 100
    )
    lam.put_function_concurrency(FunctionName="fn", ReservedConcurrentExecutions=0)
    assert lam.get_function(FunctionName="fn")["Concurrency"] == {
        "ReservedConcurrentExecutions": 0
    }
    with refused("TooManyRequestsException"):
        serving(lam)
    lam.delete_function_concurrency(FunctionName="fn")
    assert "ReservedConcurrentExecutions" not in lam.get_function_concurrency(
        FunctionName="fn"
    )
    assert serving(lam) == "one"
