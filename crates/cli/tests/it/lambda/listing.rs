//! `terraform query`.

use awsedge_rig::{Cli, Cloud};

use crate::differential::group::Group;

#[test]
fn a_query_finds_each_object_by_its_identity() {
    let stack = Cloud::start().stack_with(Cli::terraform());
    stack.apply(&Group::load("lambda").config("min"));
    let list = |(kind, config)| {
        format!(
            "list \"aws_lambda_{kind}\" \"all\" {{\nprovider = aws\ninclude_resource = true\nconfig {{ {config} }}\n}}\n"
        )
    };
    let lists = [
        ("permission", r#"function_name = "fn""#),
        ("layer_version", ""),
        ("event_source_mapping", ""),
        ("capacity_provider", ""),
    ];
    stack.write("all.tfquery.hcl", lists.map(list).concat());
    let found = stack.run(&["query"]).ok();
    found
        .says("statement_id=plain")
        .says("layer_name=shared")
        .says("version=1")
        .says(",name=plain");
    for mapping in ["queue", "stream"] {
        found.says(&stack.attribute(&format!("aws_lambda_event_source_mapping.{mapping}.uuid")));
    }
}
