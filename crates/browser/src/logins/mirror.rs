//! A copy of each tab's sessionStorage, kept from events.
//!
//! Only a document in that very tab can read it. So without the copy, nothing could be saved of an
//! origin that the tab has left, or of a tab that is closed, hung or showing a dialog.

use std::collections::{BTreeMap, HashMap};

use cloche_protocol::saved::{Item, MAX_STATE_BYTES};
use serde_json::value::to_raw_value;
use serde_json::{Value, json};

use super::storage_keys::StorageKey;
use crate::cdp::{Cdp, Event};
use crate::text::field;

const MAX_AREAS: usize = 2000;

#[derive(Clone, Default)]
pub struct Mirror {
    /// The tab of each page's and frame's CDP session.
    tabs: HashMap<String, String>,
    /// By tab and place.
    pub areas: BTreeMap<(String, StorageKey), Area>,
    writes: u64,
    /// Whether something had no room.
    pub is_partial: bool,
}

#[derive(Clone, Default)]
pub struct Area {
    items: BTreeMap<String, Item>,
    bytes: usize,
    last_write: u64,
}

impl Area {
    pub fn items(&self) -> Vec<Item> {
        self.items.values().cloned().collect()
    }

    fn set(&mut self, item: Item) {
        let json = item.name.get();
        let name = serde_json::from_str(json).unwrap_or_else(|_| json.to_owned());
        self.remove(&name);
        self.bytes += size_of(&item);
        self.items.insert(name, item);
    }

    fn remove(&mut self, name: &str) {
        self.bytes -= self.items.remove(name).map_or(0, |item| size_of(&item));
    }
}

fn size_of(item: &Item) -> usize {
    item.name.get().len() + item.value.get().len()
}

impl Mirror {
    pub fn apply(&mut self, cdp: &Cdp, event: &Event) {
        let (params, child) = (event.params, field(event.params, "sessionId"));
        match event.method {
            "Target.attachedToTarget" => self.attached(cdp, event, child),
            "Target.detachedFromTarget" => {
                if let Some(tab) = self.tabs.remove(child).filter(|tab| params["targetId"] == *tab)
                {
                    self.closed(&tab);
                }
            }
            method if params["storageId"]["isLocalStorage"] == false => {
                self.changed(event.session, method, params);
            }
            _ => {}
        }
    }

    pub fn replace(&mut self, tab: &str, place: StorageKey, items: Vec<Item>) {
        let area = self.areas.entry((tab.to_owned(), place)).or_default();
        *area = Area { last_write: area.last_write, ..Area::default() };
        items.into_iter().for_each(|item| area.set(item));
    }

    /// For each place, the area that was written last. Signing out is a write too.
    pub fn newest(&self) -> BTreeMap<&StorageKey, &Area> {
        let mut areas: Vec<_> = self.areas.iter().map(|((_, place), area)| (place, area)).collect();
        areas.sort_by_key(|(_, area)| (area.last_write, area.bytes));
        let mut newest = BTreeMap::new();
        newest.extend(areas);
        newest
    }

    fn attached(&mut self, cdp: &Cdp, event: &Event, session: &str) {
        let info = &event.params["targetInfo"];
        let tab = match (field(info, "type"), self.tabs.get(event.session)) {
            ("page", _) => field(info, "targetId").to_owned(),
            ("iframe", Some(tab)) => tab.clone(),
            _ => return,
        };
        // A popup starts with a copy of its opener's.
        if info["canAccessOpener"] == true {
            let opener = self.areas.iter().filter(|((own, _), _)| info["openerId"] == *own);
            let copies =
                opener.map(|((_, place), area)| ((tab.clone(), place.clone()), area.clone()));
            let copies: Vec<_> = copies.collect();
            self.areas.extend(copies);
            self.keep_within_bounds();
        }
        self.tabs.insert(session.to_owned(), tab);
        drop(cdp.send_raw(session, "DOMStorage.enable", json!({})));
    }

    /// Of closed tabs, one area is kept for each place, under no tab.
    fn closed(&mut self, tab: &str) {
        self.tabs.retain(|_, own| own != tab);
        let left: Vec<_> = self.areas.extract_if(.., |(own, _), _| own == tab).collect();
        for ((_, place), area) in left {
            let kept = self.areas.entry((String::new(), place)).or_default();
            if area.last_write >= kept.last_write {
                *kept = area;
            }
        }
    }

    fn changed(&mut self, session: &str, method: &str, params: &Value) {
        let place = StorageKey::of_key(field(&params["storageId"], "storageKey"));
        let Some(key) = self.tabs.get(session).cloned().zip(place) else { return };
        let area = self.areas.entry(key).or_default();
        match (method, to_raw_value(&params["key"]), to_raw_value(field(params, "newValue"))) {
            ("DOMStorage.domStorageItemsCleared", ..) => *area = Area::default(),
            ("DOMStorage.domStorageItemRemoved", ..) => area.remove(field(params, "key")),
            (_, Ok(name), Ok(value)) => area.set(Item { name, value }),
            _ => {}
        }
        self.writes += 1;
        area.last_write = self.writes;
        self.keep_within_bounds();
    }

    fn keep_within_bounds(&mut self) {
        let bytes: usize = self.areas.values().map(|area| area.bytes).sum();
        if bytes > MAX_STATE_BYTES || self.areas.len() > MAX_AREAS {
            self.areas.clear();
            self.is_partial = true;
        }
    }
}
