//! State of schema version 0, which held some numbers as text, and `""` or 0 for what was unset.

use serde_json::Value;

const SIZES: [&str; 2] = ["object_size_greater_than", "object_size_less_than"];

pub fn from_first(state: &mut Value) {
    for rule in blocks(state, "rule") {
        for name in [
            "noncurrent_version_expiration",
            "noncurrent_version_transition",
        ] {
            blocks(rule, name).for_each(|it| renumber(it, "newer_noncurrent_versions"));
        }
        for name in ["expiration", "transition"] {
            for action in blocks(rule, name) {
                if action["date"] == "" {
                    action["date"] = Value::Null;
                } else if name == "transition" && action["date"].is_string() {
                    action["days"] = Value::Null;
                }
            }
        }
        for filter in blocks(rule, "filter") {
            SIZES.into_iter().for_each(|name| renumber(filter, name));
            for all in blocks(filter, "and").filter(|all| all["tags"] == serde_json::json!({})) {
                all["tags"] = Value::Null;
            }
            let has_others = SIZES.into_iter().any(|name| filter[name].is_number())
                || ["and", "tag"]
                    .into_iter()
                    .any(|name| filter[name].get(0).is_some());
            if has_others && filter["prefix"] == "" {
                filter["prefix"] = Value::Null;
            }
        }
    }
}

fn blocks<'a>(parent: &'a mut Value, name: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    let list = parent.get_mut(name).and_then(Value::as_array_mut);
    list.into_iter().flatten().filter(|block| block.is_object())
}

fn renumber(block: &mut Value, name: &str) {
    if let Some(text) = block[name].as_str() {
        block[name] = text.parse::<i64>().ok().into();
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn texts_become_numbers_and_blanks_become_null() {
        let mut state = json!({"rule": [{
            "filter": [{"prefix": "", "object_size_greater_than": "5", "object_size_less_than": ""}],
            "expiration": [{"date": "", "days": 3}],
            "transition": [{"date": "2030-01-01T00:00:00Z", "days": 0}],
            "noncurrent_version_expiration": [{"newer_noncurrent_versions": "2"}],
        }]});
        from_first(&mut state);
        let upgraded = json!({"rule": [{
            "filter": [{"prefix": null, "object_size_greater_than": 5, "object_size_less_than": null}],
            "expiration": [{"date": null, "days": 3}],
            "transition": [{"date": "2030-01-01T00:00:00Z", "days": null}],
            "noncurrent_version_expiration": [{"newer_noncurrent_versions": 2}],
        }]});
        assert_eq!(state, upgraded);
    }
}
