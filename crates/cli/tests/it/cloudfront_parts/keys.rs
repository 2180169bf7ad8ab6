//! The keys in a store.

use awsedge_rig::Cloud;

use super::count_calls;

const STORE: &str = r#"resource "aws_cloudfront_key_value_store" "store" { name = "store" }"#;
const ALL_KEYS: &str = "aws_cloudfrontkeyvaluestore_keys_exclusive.all";

/// Keys named by the numbers in `range`.
fn exclusive(range: &str) -> String {
    format!(
        r#"{STORE}
resource "aws_cloudfrontkeyvaluestore_keys_exclusive" "all" {{
  key_value_store_arn = aws_cloudfront_key_value_store.store.arn
  dynamic "resource_key_value_pair" {{
    for_each = range({range})
    content {{
      key   = resource_key_value_pair.value
      value = "v"
    }}
  }}
}}"#
    )
}

fn separate(count: usize, value: &str) -> String {
    format!(
        r#"{STORE}
resource "aws_cloudfrontkeyvaluestore_key" "each" {{
  count               = {count}
  key_value_store_arn = aws_cloudfront_key_value_store.store.arn
  key                 = count.index
  value               = {value}
}}"#
    )
}

#[test]
fn only_the_keys_that_differ_are_written_and_in_batches() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    stack.apply(&exclusive("0, 200"));
    assert_eq!(count_calls(&cloud, "UpdateKeys"), 4);

    cloud.clear_calls();
    stack.apply(&exclusive("20, 220"));
    assert_eq!(count_calls(&cloud, "UpdateKeys"), 1);
    stack.assert_no_changes();
}

#[test]
fn state_holds_the_batches_that_were_written_before_a_failure() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    stack.apply(&exclusive("0, 10"));
    cloud.inject("kind=deny&operation=UpdateKeys&nth=2");
    stack.apply_fails(&exclusive("0, 100"));
    assert_eq!(
        stack.state(ALL_KEYS)["resource_key_value_pair"]
            .as_array()
            .unwrap()
            .len(),
        60
    );
    stack.apply_again();
    stack.assert_no_changes();
}

#[test]
fn keys_that_wait_for_their_turn_share_a_write() {
    let cloud = Cloud::with(&["store_write_conflict=30"]);
    let stack = cloud.stack();
    cloud.inject("kind=slow&operation=PutKey&seconds=0.5");
    stack.apply(&separate(30, "count.index"));
    let writes = cloud
        .calls()
        .into_iter()
        .filter(|call| call.write && call.status == 200 && call.path.contains("/keys"));
    assert!(writes.count() < 30);
    stack.assert_no_changes();
    stack.destroy();
    cloud.assert_empty();
}

#[test]
fn a_key_that_is_refused_fails_alone() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    cloud.inject("kind=slow&operation=PutKey&nth=1");
    let failed = stack.apply_fails(&separate(
        8,
        r#"count.index == 5 ? format("%02000d", 0) : "v""#,
    ));
    failed.says("each[5]").says("at most 1024 bytes");
    assert_eq!(stack.addresses().len(), 1 + 7);
}
