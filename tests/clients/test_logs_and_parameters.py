"""Log groups and SSM parameters."""

from simulator import refused


def test_a_log_group(sim):
    logs, name = sim.client("logs"), {"logGroupName": "/aws/lambda/fn"}
    logs.create_log_group(**name, tags={"a": "1"}, deletionProtectionEnabled=True)
    logs.create_log_group(logGroupName="other")
    with refused("ResourceAlreadyExistsException"):
        logs.create_log_group(**name)
    with refused("InvalidParameterException", "Invalid retention value"):
        logs.put_retention_policy(**name, retentionInDays=2)
    logs.put_retention_policy(**name, retentionInDays=7)
    logs.associate_kms_key(**name, kmsKeyId="key")
    logs.disassociate_kms_key(**name)
    [group] = logs.describe_log_groups(logGroupNamePrefix="/aws/")["logGroups"]
    assert (group["retentionInDays"], "kmsKeyId" in group) == (7, False)
    assert group["arn"] == group["logGroupArn"] + ":*"
    resource = {"resourceArn": group["logGroupArn"]}
    logs.tag_resource(**resource, tags={"b": "2"})
    logs.untag_resource(**resource, tagKeys=["a"])
    assert logs.list_tags_for_resource(**resource)["tags"] == {"b": "2"}
    with refused("ValidationException", "deletion protection"):
        logs.delete_log_group(**name)
    logs.put_log_group_deletion_protection(
        logGroupIdentifier=group["logGroupArn"], deletionProtectionEnabled=False
    )
    logs.delete_log_group(**name)
    assert list(
        logs.get_paginator("describe_log_groups")
        .paginate()
        .search("logGroups[].logGroupName")
    ) == ["other"]


def test_a_parameter(sim):
    ssm, name = sim.client("ssm"), {"Name": "/edge/arn"}
    ssm.put_parameter(
        **name, Type="String", Value="one", Tags=[{"Key": "a", "Value": "1"}]
    )
    with refused("ParameterAlreadyExists"):
        ssm.put_parameter(**name, Value="two")
    ssm.put_parameter(**name, Value="two", Overwrite=True, Description="d")
    parameter = ssm.get_parameter(**name)["Parameter"]
    assert (parameter["Value"], parameter["Version"]) == ("two", 2)
    assert parameter["ARN"].endswith(":parameter/edge/arn")
    [described] = ssm.describe_parameters(
        ParameterFilters=[{"Key": "Name", "Values": ["/edge/arn"]}]
    )["Parameters"]
    assert (described["Description"], described["Tier"]) == ("d", "Standard")
    tagged = {"ResourceType": "Parameter", "ResourceId": "/edge/arn"}
    ssm.add_tags_to_resource(**tagged, Tags=[{"Key": "b", "Value": "2"}])
    ssm.remove_tags_from_resource(**tagged, TagKeys=["a"])
    assert ssm.list_tags_for_resource(**tagged)["TagList"] == [
        {"Key": "b", "Value": "2"}
    ]
    ssm.delete_parameter(**name)
    with refused("ParameterNotFound"):
        ssm.get_parameter(**name)
