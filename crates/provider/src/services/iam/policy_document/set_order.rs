//! The order in which the official provider meets the blocks of a set, which shows wherever two
//! blocks add to one list. It sorts them by the decimal text of a CRC-32 of their content.

use super::{Condition, Principals};

pub fn conditions(blocks: &[Condition]) -> Vec<&Condition> {
    by_checksum(
        blocks,
        |Condition {
             test,
             variable,
             values,
         }| {
            format!(
                "test:{test};values:({});variable:{variable};",
                ended(values)
            )
        },
    )
}

pub fn principals(blocks: &[Principals]) -> Vec<&Principals> {
    by_checksum(blocks, |block| {
        let identifiers = by_checksum(&block.identifiers, |one| ended([one]));
        format!(
            "identifiers:{{{}}};type:{};",
            ended(identifiers),
            block.r#type
        )
    })
}

fn by_checksum<'a, T>(
    items: impl IntoIterator<Item = &'a T>,
    content: impl Fn(&T) -> String,
) -> Vec<&'a T> {
    let mut items = Vec::from_iter(items);
    items.sort_by_cached_key(|item| crc32fast::hash(content(item).as_bytes()).to_string());
    items
}

fn ended<'a>(texts: impl IntoIterator<Item = &'a String>) -> String {
    texts.into_iter().flat_map(|text| [text, ";"]).collect()
}
