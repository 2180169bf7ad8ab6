"""The simulator's tables, and the check of replies itself."""

from xml.etree import ElementTree

import api_models
import pytest
from replies import json_problems, xml_problems
from simulator import SESSION, refused


@pytest.mark.parametrize("service", api_models.SERVICES)
def test_the_table_is_fresh(service):
    written = (api_models.SIMULATOR / "models" / f"{service}.json").read_text(
        encoding="utf-8"
    )
    assert written == api_models.table(service), (
        "run: python tests/clients/api_models.py"
    )


def test_an_operation_that_is_not_simulated_is_refused_by_name(sim, lam, iam):
    with refused("NotImplemented", "lambda:GetLayer"):
        lam.get_layer(LayerName="a")
    with refused("NotImplemented", "iam:ListUsers"):
        iam.list_users()
    with refused("NotImplemented", "logs:DescribeQueries"):
        sim.client("logs").describe_queries()
    with refused("NotImplemented", '"sqs"'):
        sim.client("sqs").list_queues()


def test_the_check_finds_unknown_missing_and_mistyped_fields():
    def shape(service, name):
        return SESSION.client(
            service, endpoint_url="http://127.0.0.1:1"
        ).meta.service_model.shape_for(name)

    assert list(
        json_problems({"Arn": 1, "Extra": ""}, shape("lambda", "FileSystemConfig"), "x")
    ) == [
        "x has the unknown field Extra",
        "x lacks LocalMountPath",
        "x.Arn is 1, not a string",
    ]
    element = ElementTree.fromstring("<Tag><Key>k</Key><Extra/></Tag>")
    assert list(xml_problems(element, shape("iam", "Tag"), "x")) == [
        "x has the unknown field Extra",
        "x lacks Value",
    ]
