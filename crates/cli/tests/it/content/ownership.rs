//! A folder deletes only what it wrote last.

use super::{FOLDER, folder, get, keys, named_folder, put, site};

#[test]
fn what_a_person_or_another_stack_wrote_stays() {
    let stack = site(&[
        "before",
        "by-hand",
        "docs/shared",
        "docs/ours",
        "index.html",
    ]);
    put(&stack, "before", "old");
    put(&stack, "bystander", "theirs");
    stack.apply(&folder("")).says("1 to overwrite (before)");
    assert_eq!(get(&stack, "before").body, "before");

    // Both write the bytes that are there, so the ETags stay.
    put(&stack, "by-hand", "by-hand");
    let theirs = stack.cloud().stack();
    theirs.write("public/shared", "docs/shared");
    theirs.write("public/theirs", "theirs");
    theirs.apply(&folder(r#"prefix = "docs""#));

    stack.remove("public/by-hand");
    stack.write("main.tf", folder(""));
    let removal = stack
        .run(&["apply", "-auto-approve", "-refresh=false"])
        .ok();
    removal.says("1 left (by-hand)");
    stack.destroy();
    let left = ["by-hand", "bystander", "docs/shared", "docs/theirs"];
    assert_eq!(keys(&stack), left);
    theirs.assert_settled();
}

#[test]
fn a_replacement_a_rename_and_a_move_between_folders_lose_no_file() {
    let stack = site(&["a", "docs/a", "index.html"]);
    let first = "lifecycle { create_before_destroy = true }";
    stack.apply(&folder(first));
    (stack.try_apply(&folder(first), &[&format!("-replace={FOLDER}")])).ok();
    assert_eq!(keys(&stack), ["a", "docs/a", "index.html"]);

    stack.apply(&folder(&format!("prefix = \"docs\"\n{first}")));
    assert_eq!(keys(&stack), ["docs/a", "docs/docs/a", "docs/index.html"]);
    assert_eq!(get(&stack, "docs/a").body, "a");

    let two = |one: &str, other: &str| {
        let part = |label, glob| {
            named_folder(
                label,
                "public",
                &format!("prefix = \"docs\"\nexclude = [{glob}]"),
            )
        };
        part("one", one) + &part("other", other)
    };
    let (a, index) = (r#""**/a""#, r#""index.html""#);
    for config in [two(a, index), two(index, a)] {
        stack.apply(&config);
        assert_eq!(keys(&stack), ["docs/a", "docs/docs/a", "docs/index.html"]);
        stack.assert_settled();
    }

    stack.cloud().call("s3", "PUT", "/second", "").ok();
    stack.apply(&two(index, a).replace("\"site\"", "\"second\""));
    assert_eq!(keys(&stack), [""; 0]);
    stack.cloud().call("s3", "GET", "/second/docs/a", "").ok();
}
