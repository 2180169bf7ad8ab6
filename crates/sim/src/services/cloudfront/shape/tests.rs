use super::*;

fn origin(inside: &str) -> Xml {
    Xml::parse(format!("<Origin><Id>o</Id>{inside}</Origin>").as_bytes()).unwrap()
}

#[test]
fn each_note_is_on_a_field_of_the_model() {
    for field in NOTES.iter().flat_map(|(_, it)| it.split_whitespace()) {
        let (owner, member) = field.split_once('.').unwrap_or(("", field));
        let mut shapes = (model().shapes.iter()).filter(|(name, _)| ["", name].contains(&owner));
        let is_known = shapes.any(|(_, it)| it.field(member).is_some() || it.item() == member);
        assert!(is_known, "{field}");
    }
}

#[test]
fn defaults_are_filled_in_and_unknown_elements_kept() {
    let given = origin("<New><X>1</X></New><ConnectionTimeout> 2 </ConnectionTimeout>");
    let expected = origin(
        "<OriginPath/><CustomHeaders><Quantity>0</Quantity></CustomHeaders>\
         <ConnectionAttempts>3</ConnectionAttempts><ConnectionTimeout>2</ConnectionTimeout>\
         <OriginShield><Enabled>false</Enabled></OriginShield><OriginAccessControlId/><New><X>1</X></New>",
    );
    assert_eq!(Form::of("Origin").conform(given, 0), Ok(expected));
}

#[test]
fn an_unordered_list_follows_the_seed_and_not_the_request() {
    let order = |letters: &str, seed| {
        let given = Xml::default().with(Xml::texts("Headers", "Name", letters.chars()));
        let stored = Form::of("ForwardedValues").conform(given, seed).unwrap();
        stored.item_texts("Headers").concat()
    };
    assert_eq!(order("abcdef", 1), order("fedcba", 1));
    assert_ne!(order("abcdef", 1), order("abcdef", 2));
}

#[test]
fn an_update_demands_only_what_is_sure_enough() {
    assert_eq!(
        lacking("Origin", &origin(""), Demand::Likely),
        Some("OriginPath")
    );
    assert_eq!(lacking("Origin", &origin(""), Demand::Recorded), None);
}
