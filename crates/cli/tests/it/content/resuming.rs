//! A sync that ends early.

use awsedge_rig::{Running, Stack, eventually};

use super::{folder, get, keys, site, take_writes};

/// Starts an apply, and waits until S3 holds back its reply to the upload of `held`.
fn hold(stack: &Stack, held: &str) -> Running {
    let cloud = stack.cloud();
    take_writes(stack);
    cloud.inject(&format!(
        "kind=slow&seconds=3600&operation=PutObject&path={held}"
    ));
    let running = stack.start_apply(&folder(""));
    let is_held = || cloud.calls().iter().any(|call| !call.fault.is_empty());
    eventually("the upload arrives", is_held);
    running
}

fn finish(stack: &Stack) -> Vec<String> {
    stack.cloud().clear_faults();
    take_writes(stack);
    stack.apply_again();
    stack.assert_settled();
    take_writes(stack)
}

#[test]
fn after_a_kill_nothing_goes_up_twice_and_nothing_is_left_behind() {
    let stack = site(&["a.css", "gone.css", "index.html"]);
    hold(&stack, "index.html").kill().finish();
    stack.remove("public/gone.css");
    stack.write("public/index.html", "two");
    stack.plan(&folder("")).says("1 to delete (gone.css)");
    assert_eq!(
        finish(&stack),
        ["PutObject index.html", "DeleteObject gone.css"]
    );

    for name in ["a.css", "b.css", "gone.css", "index.html"] {
        stack.write(&format!("public/{name}"), "three");
    }
    hold(&stack, "index.html").kill().finish();
    stack.remove("public/gone.css");
    stack.write("public/index.html", "two");
    assert_eq!(
        finish(&stack),
        ["PutObject index.html", "DeleteObject gone.css"]
    );
    assert_eq!(get(&stack, "index.html").body, "two");
    stack.destroy();
    assert_eq!(keys(&stack), [""; 0]);
}

#[test]
fn after_ctrl_c_the_next_apply_does_the_rest() {
    let stack = site(&["a.css", "index.html"]);
    let mut running = hold(&stack, "a.css");
    running.interrupt().wait_for("Gracefully shutting down");
    // Core tells the provider a moment after it tells the user.
    std::thread::sleep(std::time::Duration::from_secs(1));
    stack.cloud().clear_faults();
    running.finish().never_says("inconsistent");
    let mut writes = take_writes(&stack);
    writes.extend(finish(&stack));
    assert_eq!(writes, ["PutObject a.css", "PutObject index.html"]);
}

#[test]
fn an_asset_that_fails_holds_back_the_pages_and_the_deletes() {
    let stack = site(&["a.css", "b.css", "index.html"]);
    let deny = |name: &str| {
        (stack.cloud()).inject(&format!("kind=deny&operation=PutObject&path={name}"));
        stack
            .apply_fails(&folder(""))
            .says(&format!("s3://site/{name}"));
    };
    deny("b.css");
    assert_eq!(keys(&stack), ["a.css"]);
    assert_eq!(finish(&stack), ["PutObject b.css", "PutObject index.html"]);

    stack.remove("public/a.css");
    stack.write("public/c.css", "new");
    stack.write("public/index.html", "two");
    deny("c.css");
    assert_eq!(keys(&stack), ["a.css", "b.css", "index.html"]);
    let rest = [
        "PutObject c.css",
        "PutObject index.html",
        "DeleteObject a.css",
    ];
    assert_eq!(finish(&stack), rest);

    stack.destroy();
    deny("c.css");
    stack.destroy();
    assert_eq!(keys(&stack), [""; 0]);
}
