//! Which document each ref belongs to. Numbers are never reused, so a ref from a page that has gone
//! can never name something on the page that replaced it.

use std::collections::{BTreeMap, HashMap, VecDeque};

use crate::state::{Document, Tabs};

const MAX_RANGES: usize = 20_000;

/// An element, by its ref.
#[derive(Clone, Debug)]
pub struct Element {
    pub document: Document,
    pub number: u64,
}

#[derive(Default)]
pub struct Refs {
    issued: u64,
    /// By first number. A range ends where the next begins.
    ranges: BTreeMap<u64, Document>,
    /// By document: the next free number as of its last answer.
    acknowledged: HashMap<String, u64>,
    /// By frame: the iframe element that shows it.
    pub owners: HashMap<String, Element>,
    /// The fingerprints of the latest menus that snapshots have shown.
    pub shown_menus: VecDeque<i32>,
}

impl Refs {
    pub fn next(&self) -> u64 {
        self.issued + 1
    }

    pub fn last(&self) -> Option<u32> {
        self.issued.try_into().ok()
    }

    /// For a session that had another browser before.
    pub fn continue_after(&mut self, last: Option<u32>) {
        self.issued = self.issued.max(last.unwrap_or_default().into());
    }

    pub fn acknowledged(&self, document: &Document) -> u64 {
        self.acknowledged.get(&document.id).copied().unwrap_or_default()
    }

    pub fn record(&mut self, document: &Document, next: u64) {
        if next > self.next()
            && self.ranges.last_key_value().is_none_or(|(_, last)| last != document)
        {
            self.ranges.insert(self.next(), document.clone());
            if self.ranges.len() > MAX_RANGES {
                self.ranges.pop_first();
            }
        }
        self.issued = self.issued.max(next.saturating_sub(1));
        self.acknowledged.insert(document.id.clone(), next);
    }

    pub fn element(&self, number: u64) -> Option<Element> {
        let (_, document) =
            self.ranges.range(..=number).next_back().filter(|_| number <= self.issued)?;
        Some(Element { document: document.clone(), number })
    }

    pub fn forget_closed(&mut self, tabs: &Tabs) {
        self.owners.retain(|frame, _| tabs.frames.contains_key(frame));
        if self.acknowledged.len() > 2 * tabs.frames.len() {
            let documents = || tabs.frames.values().filter_map(|frame| frame.document.as_ref());
            self.acknowledged.retain(|id, _| documents().any(|document| document.id == *id));
        }
    }
}

/// The number of `e12`, also as models write it: `ref=e12`, `[ref=e12]` or `@e12`.
pub fn parse(text: &str) -> Option<u64> {
    let text = text.trim();
    let text = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(text);
    let bare = ["ref=", "cursor=", "@"]
        .iter()
        .find_map(|prefix| text.strip_prefix(prefix))
        .unwrap_or(text);
    bare.strip_prefix('e')
        .filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()))?
        .parse()
        .ok()
}
