//! Reading a zone's records in few calls, whatever the sizes of the zone and of the stack.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

use aws_sdk_route53::operation::list_resource_record_sets::ListResourceRecordSetsOutput as Page;
use aws_sdk_route53::operation::list_resource_record_sets::builders::ListResourceRecordSetsFluentBuilder as Request;
use tokio::time::Instant;

use super::name;
use super::set::{Key, Set};
use super::writer::Queue;
use crate::services::prelude::*;

const PAGE: usize = 300;
/// Few names have more sets than this.
const SETS_OF_A_NAME: i32 = 10;

/// What this process knows of a zone, which all its records share.
pub struct Hosted {
    pub id: String,
    pub name: String,
    pub queue: Queue,
    /// How many calls a whole listing takes.
    pages: AtomicUsize,
    /// How many records have been refreshed.
    refreshed: AtomicUsize,
    /// From then on no earlier listing will do.
    is_written: AtomicBool,
}

/// A zone's sets, by name.
pub type Names = BTreeMap<String, Vec<Set>>;

/// A walk through a zone, a page at a time.
pub struct Pages(Option<Request>);

impl Hosted {
    pub async fn get(id: &str, cx: &Context) -> Result<Arc<Self>> {
        static FIRST_USE: LazyLock<Instant> = LazyLock::new(Instant::now);
        let id = name::id(id);
        let read = async {
            let zone = super::zone::get(&id, cx).await?.0;
            let count = usize::try_from(zone.resource_record_set_count.unwrap_or_default());
            Ok(Self {
                id: id.clone(),
                name: name::stored(&zone.name),
                queue: Queue::default(),
                pages: count.unwrap_or_default().div_ceil(PAGE).into(),
                refreshed: 0.into(),
                is_written: false.into(),
            })
        };
        cx.shared(&format!("zone {id}"), *FIRST_USE, read).await
    }

    pub fn will_write(&self) {
        self.is_written.store(true, Relaxed);
    }

    pub fn is_written(&self) -> bool {
        self.is_written.load(Relaxed)
    }

    /// Records are asked for one by one until that has cost as many calls as the whole zone would.
    pub async fn find(&self, key: &Key, cx: &Context) -> Result<Option<Set>> {
        let pick = |names: &Names| {
            let mut sets = names.get(&key.name).into_iter().flatten();
            sets.find(|set| Key::of(set) == *key).cloned()
        };
        if !self.is_written()
            && self.refreshed.fetch_add(1, Relaxed) + 1 >= self.pages.load(Relaxed)
        {
            let recent = cx.recent(&self.listing_key(), self.list(cx)).await?;
            // Only a new look can say that it is gone.
            if let Some(set) = pick(&recent) {
                return Ok(Some(set));
            }
        }
        Ok(pick(&*self.look(&[key.name.clone()].into(), cx).await?))
    }

    /// At least the sets of these names, as they are now.
    pub async fn look(&self, names: &BTreeSet<String>, cx: &Context) -> Result<Arc<Names>> {
        if names.len() >= self.pages.load(Relaxed) {
            let key = self.listing_key();
            return cx.shared(&key, Instant::now(), self.list(cx)).await;
        }
        let mut found = Names::new();
        for name in names {
            found.insert(name.clone(), named(&self.id, name, cx).await?);
        }
        Ok(Arc::new(found))
    }

    fn listing_key(&self) -> String {
        format!("records of {}", self.id)
    }

    async fn list(&self, cx: &Context) -> Result<Names> {
        let (mut pages, mut names, mut calls) = (Pages::of(&self.id, cx), Names::new(), 0);
        while let Some(page) = pages.next(cx).await? {
            calls += 1;
            for set in page.resource_record_sets {
                let sets = names.entry(name::stored(&set.name)).or_default();
                sets.reserve_exact(1);
                sets.push(set);
            }
        }
        self.pages.store(calls, Relaxed);
        Ok(names)
    }
}

impl Pages {
    pub fn of(zone: &str, cx: &Context) -> Self {
        let request = cx.route53().list_resource_record_sets();
        Self(Some(request.hosted_zone_id(zone)))
    }

    pub async fn next(&mut self, cx: &Context) -> Result<Option<Page>> {
        let Some(request) = self.0.take() else {
            return Ok(None);
        };
        let page = cx.call(|| request.clone().send()).await?;
        if page.is_truncated {
            let name =
                (page.next_record_name()).ok_or_else(|| Error::incomplete("the next name"))?;
            let request = (request.start_record_name(name))
                .set_start_record_type(page.next_record_type.clone())
                .set_start_record_identifier(page.next_record_identifier.clone());
            self.0 = Some(request.set_max_items(None));
        }
        Ok(Some(page))
    }
}

/// The sets of one stored name.
pub async fn named(zone: &str, name: &str, cx: &Context) -> Result<Vec<Set>> {
    let start = |it: Request| it.start_record_name(name).max_items(SETS_OF_A_NAME);
    let (mut pages, mut sets) = (Pages(Pages::of(zone, cx).0.map(start)), Vec::new());
    // The name is where a listing starts, and no filter.
    let is_wanted = |listed: &str| name::stored(listed) == name;
    while let Some(page) = pages.next(cx).await? {
        let has_more = page.next_record_name().is_some_and(is_wanted);
        sets.extend((page.resource_record_sets.into_iter()).filter(|set| is_wanted(&set.name)));
        if !has_more {
            break;
        }
    }
    Ok(sets)
}
