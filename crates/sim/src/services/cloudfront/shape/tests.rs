use super::*;

const SAMPLE: Field = group(
    "A",
    &[
        integer("N").required().between(1, 3),
        flag("F").or("true").demanded(Demand::Likely),
        reference("R"),
        counted("L", &text("M")).filled().unordered(),
    ],
);

fn conform(inside: &str, seed: u64) -> ApiResult<Xml> {
    SAMPLE.conform(
        Xml::parse(format!("<A>{inside}</A>").as_bytes()).unwrap(),
        seed,
    )
}

#[test]
fn defaults_are_filled_in_and_unknown_elements_kept() {
    let expected = "<A><N>2</N><F>true</F><L><Quantity>0</Quantity></L><New><X>1</X></New></A>";
    let conformed = conform("<New><X>1</X></New><R/><N> 2 </N>", 0);
    assert_eq!(conformed.ok(), Xml::parse(expected.as_bytes()).ok());
}

#[test]
fn each_mistake_has_its_code() {
    for (inside, code) in [
        ("", "MalformedXML"),
        ("<N>x</N>", "MalformedXML"),
        ("<N>4</N>", "InvalidArgument"),
        ("<N>1</N><N>1</N>", "MalformedInput"),
        ("<N><B/></N>", "MalformedInput"),
        ("<N>1</N><F>yes</F>", "MalformedXML"),
        (
            "<N>1</N><L><Quantity>1</Quantity></L>",
            "InconsistentQuantities",
        ),
        (
            "<N>1</N><L><Quantity>1</Quantity><Items><B/></Items></L>",
            "MalformedInput",
        ),
    ] {
        assert_eq!(conform(inside, 0).unwrap_err().code, code, "{inside}");
    }
}

#[test]
fn an_unordered_list_follows_the_seed_and_not_the_request() {
    let order = |letters: &str, seed| {
        let items: String = letters
            .chars()
            .map(|letter| format!("<M>{letter}</M>"))
            .collect();
        let inside = format!("<N>1</N><L><Quantity>6</Quantity><Items>{items}</Items></L>");
        conform(&inside, seed).unwrap().item_texts("L").concat()
    };
    assert_eq!(order("abcdef", 1), order("fedcba", 1));
    assert_ne!(order("abcdef", 1), order("abcdef", 2));
}

#[test]
fn an_update_demands_only_what_is_sure_enough() {
    assert_eq!(SAMPLE.lacking(&Xml::new("A"), Demand::Likely), Some("F"));
    assert_eq!(SAMPLE.lacking(&Xml::new("A"), Demand::Recorded), None);
}
