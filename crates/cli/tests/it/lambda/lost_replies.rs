//! Creates whose replies never come.

use awsedge_rig::Cloud;

use crate::differential::effect::Effect;
use crate::differential::group::Group;

#[test]
fn each_create_finds_its_own_object_and_makes_no_second_one() {
    let apply = |lost: &[&str]| {
        let cloud = Cloud::start();
        for operation in lost {
            cloud.inject(&format!("kind=drop_after&operation={operation}&count=1"));
        }
        let stack = cloud.stack();
        stack.apply(&Group::load("lambda").config("min"));
        stack.assert_no_changes();
        Effect::of(&stack)
    };
    let troubled = apply(&[
        "CreateAlias",
        "AddPermission",
        "CreateFunctionUrlConfig",
        "PublishLayerVersion",
        "AddLayerVersionPermission",
        "CreateEventSourceMapping",
        "CreateCodeSigningConfig",
        "CreateCapacityProvider",
    ]);
    assert_eq!(troubled.differences(&apply(&[])), [""; 0]);
}
