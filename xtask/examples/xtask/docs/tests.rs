use super::*;

#[test]
fn the_reference_pages_are_fresh() {
    let (fresh, written) = (generate(), on_disk().unwrap());
    assert!(fresh["resources/aws_lambda_alias.md"].contains("`function_version`"));
    let names: std::collections::BTreeSet<_> = fresh.keys().chain(written.keys()).collect();
    let stale: Vec<_> = names
        .into_iter()
        .filter(|name| fresh.get(*name) != written.get(*name))
        .collect();
    assert!(
        stale.is_empty(),
        "run `cargo xtask docs`, which changes {stale:?}"
    );
}
