//! The guide's table of settings is the simulator's own.

use awsedge_sim::{Kind, Settings};

const GUIDE: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../../docs/guides/simulator.md"
);
const HEAD: &str = "| Setting | Default, then other choices | Meaning |\n|---|---|---|\n";

#[test]
fn the_guide_lists_every_setting() {
    let rows: String = Settings::table()
        .map(|setting| {
            let values = match setting.kind {
                Kind::Choice(choices) => choices.join(", "),
                _ => setting.default.into(),
            };
            format!("| `{}` | {values} | {} |\n", setting.key, setting.help)
        })
        .collect();
    let guide = std::fs::read_to_string(GUIDE)
        .unwrap()
        .replace("\r\n", "\n");
    let (before, written) = guide
        .split_once(HEAD)
        .expect("the guide ends with the table");
    if std::env::var_os("AWSEDGE_UPDATE").is_some() {
        return std::fs::write(GUIDE, format!("{before}{HEAD}{rows}")).unwrap();
    }
    assert!(
        written == rows,
        "the table is stale: run this test with AWSEDGE_UPDATE=1"
    );
}
