//! Lists, a page at a time.

use super::call::Call;
use super::kind::View;
use super::settings::PAGE_SIZE;
use super::shape::invalid;
use crate::error::ApiResult;
use crate::protocol::{Output, Xml};
use crate::services::World;

pub struct Listing {
    pub element: &'static str,
    pub paging: Paging,
    pub summary: View,
    /// The parameters that narrow the list. Each one's last segment is the field that must equal it.
    pub filters: &'static [&'static str],
}

/// The forms that CloudFront's lists have taken over the years.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Paging {
    /// `NextMarker`, `MaxItems`, `Quantity` and `Items`.
    Counted,
    /// Those, `Marker` and `IsTruncated`.
    Marked,
    /// Like `Marked`, without `Quantity`.
    Uncounted,
    /// `NextMarker`, beside the list itself.
    Bare,
}

impl Listing {
    pub const fn new(element: &'static str, paging: Paging, summary: View) -> Self {
        Self {
            element,
            paging,
            summary,
            filters: &[],
        }
    }

    pub const fn filtered_by(mut self, filters: &'static [&'static str]) -> Self {
        self.filters = filters;
        self
    }
}

impl Paging {
    /// Answers with one page. Items are ordered by their keys, so a marker outlives its item.
    pub fn reply<T>(
        self,
        world: &World,
        call: &Call,
        element: &str,
        items: impl IntoIterator<Item = (String, T)>,
        show: impl Fn(&T) -> Xml,
    ) -> ApiResult<Output> {
        let marker = call.parameter("Marker").unwrap_or_default();
        let most = world.settings.count(&PAGE_SIZE).max(1);
        let size = match call.parameter("MaxItems").map(|text| text.parse::<usize>()) {
            None => most,
            Some(Ok(size @ 1..)) => size.min(most),
            Some(_) => {
                return Err(invalid(
                    "The parameter MaxItems must be a positive integer.",
                ));
            }
        };
        let mut items: Vec<_> = items
            .into_iter()
            .filter(|(key, _)| *key >= marker)
            .collect();
        items.sort_by(|a, b| a.0.cmp(&b.0));
        let next = items.get(size).map(|(key, _)| Xml::leaf("NextMarker", key));
        let shown = items.iter().take(size).map(|(_, item)| show(item));
        if self == Self::Bare {
            let list = Xml::new(element).with_all(shown);
            return Ok(Output::document(call.result().with_all(next).with(list)));
        }
        let mut page = Xml::counted(element, shown).field("MaxItems", size);
        if self != Self::Counted {
            page = page
                .field("Marker", marker)
                .field("IsTruncated", next.is_some());
        }
        if self == Self::Uncounted {
            page.take("Quantity");
        }
        Ok(Output::document(page.with_all(next)))
    }
}
