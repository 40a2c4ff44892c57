//! Counting a `.heapsnapshot` by class in one pass, without holding it.
//!
//! The file gives its layout, then its nodes as one list of numbers, and last the strings that
//! those refer to. So nodes are counted under the number of their name, and named at the end.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::io::{self, BufReader, Read};

use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use crate::text::items;

/// Begins the class of a DOM node that is in no document.
pub const DETACHED: &str = "Detached ";
const OTHER: &str = "(other)";
/// A page can give every object a name of its own.
const MAX_NAMES: usize = 100_000;
const MAX_CLASSES: usize = 2000;
const MAX_NAME_BYTES: usize = 200;

pub type Classes = BTreeMap<String, Tally>;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub count: u64,
    pub bytes: u64,
}

impl Tally {
    pub fn add(&mut self, other: Self) {
        self.count += other.count;
        self.bytes = self.bytes.saturating_add(other.bytes);
    }
}

pub fn count_classes(file: impl Read) -> io::Result<Classes> {
    let mut parser = serde_json::Deserializer::from_reader(BufReader::with_capacity(1 << 16, file));
    let mut counter = Counter::default();
    parser.deserialize_map(&mut counter)?;
    parser.end()?;
    if counter.classes.is_empty() || !counter.named.is_empty() {
        return Err(io::Error::other("its nodes or their names are missing"));
    }
    let mut classes = Vec::from_iter(counter.classes);
    classes.sort_by_key(|(_, tally)| Reverse(tally.bytes));
    let rest = classes.split_off(classes.len().min(MAX_CLASSES));
    let mut classes = Classes::from_iter(classes);
    for (class, tally) in rest {
        classes.entry(other(class.starts_with(DETACHED))).or_default().add(tally);
    }
    Ok(classes)
}

#[derive(Default)]
struct Counter {
    meta: Value,
    /// By the number of the name: those that are not detached, and those that are.
    named: HashMap<u64, [Tally; 2]>,
    classes: Classes,
}

impl Counter {
    fn count_nodes<'de, A: SeqAccess<'de>>(&mut self, mut numbers: A) -> Result<(), A::Error> {
        let (fields, types) =
            (items(&self.meta["node_fields"]), items(&self.meta["node_types"][0]));
        let place = |name: &str| fields.iter().position(|field| field == name);
        let (Some(kind), Some(name), Some(size)) =
            (place("type"), place("name"), place("self_size"))
        else {
            return Err(Error::custom("its layout is unknown"));
        };
        let detachedness = place("detachedness");
        let has_class = Vec::from_iter(types.iter().map(|it| it == "object" || it == "native"));
        let mut by_type = vec![Tally::default(); types.len()];
        let (mut node, mut unnamed) = (Vec::with_capacity(fields.len()), [Tally::default(); 2]);
        while let Some(number) = numbers.next_element::<u64>()? {
            node.push(number);
            if node.len() < fields.len() {
                continue;
            }
            let is_detached = usize::from(detachedness.is_some_and(|at| node[at] == 2));
            let has_room = self.named.len() < MAX_NAMES || self.named.contains_key(&node[name]);
            let tally = match has_class.get(node[kind] as usize) {
                Some(false) => &mut by_type[node[kind] as usize],
                Some(true) if has_room => {
                    &mut self.named.entry(node[name]).or_default()[is_detached]
                }
                _ => &mut unnamed[is_detached],
            };
            tally.add(Tally { count: 1, bytes: node[size] });
            node.clear();
        }
        let types = types.iter().map(|it| format!("({})", it.as_str().unwrap_or_default()));
        let counted = Vec::from_iter(
            types.zip(by_type).chain([false, true].map(other).into_iter().zip(unnamed)),
        );
        counted.into_iter().for_each(|(class, tally)| self.add(class, tally));
        Ok(())
    }

    fn name_classes<'de, A: SeqAccess<'de>>(&mut self, mut strings: A) -> Result<(), A::Error> {
        for number in 0.. {
            if let Some([attached, detached]) = self.named.remove(&number) {
                let class = strings.next_element_seed(ClassName)?;
                let class = class.ok_or_else(|| Error::custom("a name is missing"))?;
                self.add(format!("{DETACHED}{class}"), detached);
                self.add(class, attached);
            } else if strings.next_element::<IgnoredAny>()?.is_none() {
                break;
            }
        }
        Ok(())
    }

    fn add(&mut self, class: String, tally: Tally) {
        if tally.count > 0 {
            self.classes.entry(class).or_default().add(tally);
        }
    }
}

fn other(is_detached: bool) -> String {
    format!("{}{OTHER}", if is_detached { DETACHED } else { "" })
}

/// An element's name holds its attributes, and the engine's own classes tell a page's author nothing.
fn class_of(name: &str) -> String {
    match name {
        "system / JSArrayBufferData" => "(array buffer data)".to_owned(),
        _ if name.starts_with("system / ") => "(system)".to_owned(),
        _ if name.contains("::") || name == "InternalNode" => "(browser)".to_owned(),
        _ if name.starts_with('<') && name.len() > 1 => {
            let tag = name.split([' ', '>']).next().unwrap_or_default();
            format!("{}>", &tag[..tag.floor_char_boundary(MAX_NAME_BYTES)])
        }
        // A window's name ends with its address.
        _ => {
            let class = name.split(" / ").next().unwrap_or_default();
            class[..class.floor_char_boundary(MAX_NAME_BYTES)].to_owned()
        }
    }
}

impl<'de> Visitor<'de> for &mut Counter {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a heap snapshot")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut parts: A) -> Result<(), A::Error> {
        #[derive(Deserialize)]
        struct Header {
            meta: Value,
        }
        while let Some(key) = parts.next_key::<String>()? {
            match key.as_str() {
                "snapshot" => self.meta = parts.next_value::<Header>()?.meta,
                "nodes" => parts.next_value_seed(List::Nodes(self))?,
                "strings" => parts.next_value_seed(List::Strings(self))?,
                _ => _ = parts.next_value::<IgnoredAny>()?,
            }
        }
        Ok(())
    }
}

enum List<'a> {
    Nodes(&'a mut Counter),
    Strings(&'a mut Counter),
}

impl<'de> DeserializeSeed<'de> for List<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        from.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for List<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<(), A::Error> {
        match self {
            Self::Nodes(counter) => counter.count_nodes(items),
            Self::Strings(counter) => counter.name_classes(items),
        }
    }
}

/// Read as bytes, since a name may hold half a surrogate pair.
struct ClassName;

impl<'de> DeserializeSeed<'de> for ClassName {
    type Value = String;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<String, D::Error> {
        from.deserialize_bytes(self)
    }
}

impl Visitor<'_> for ClassName {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a name")
    }

    fn visit_bytes<E>(self, name: &[u8]) -> Result<String, E> {
        Ok(class_of(&String::from_utf8_lossy(name)))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn file(nodes: &[[u64; 4]], strings: &str) -> String {
        let meta = r#"{"node_fields": ["type", "name", "self_size", "detachedness"],
            "node_types": [["string", "object", "native"], "string"]}"#;
        let nodes = nodes.concat();
        format!(
            r#"{{"snapshot": {{"meta": {meta}}}, "nodes": {nodes:?}, "new": [[1]], "strings": {strings}}}"#
        )
    }

    #[test]
    fn nodes_are_counted_by_class_and_no_string_or_attribute_is_shown() {
        let nodes =
            [[0, 0, 5, 0], [1, 1, 8, 0], [1, 1, 8, 0], [2, 2, 9, 2], [1, 3, 1, 0], [7, 0, 2, 0]];
        let strings = r#"["private", "Cart", "<input value=\"private\">", "\ud83d"]"#;
        let classes = count_classes(file(&nodes, strings).as_bytes()).unwrap();
        let counted = classes.iter().map(|(class, it)| (class.as_str(), it.count, it.bytes));
        let expected =
            [("(other)", 1, 2), ("(string)", 1, 5), ("Cart", 2, 16), ("Detached <input>", 1, 9)];
        assert_eq!(Vec::from_iter(counted.take(4)), expected);
        assert_eq!(classes.len(), 5);
    }

    #[test]
    fn past_the_limit_of_classes_the_smallest_are_counted_together() {
        let nodes = Vec::from_iter((0..3000).map(|name| [1, name, name, 0]));
        let names = Vec::from_iter((0..3000).map(|name| format!("C{name}")));
        let classes = count_classes(file(&nodes, &format!("{names:?}")).as_bytes()).unwrap();
        assert_eq!((classes.len(), classes[OTHER].count), (MAX_CLASSES + 1, 1000));
        assert!(classes.contains_key("C2999"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn every_node_is_counted_once_and_a_cut_file_is_refused(
            nodes in prop::collection::vec([0..5_u64, 0..3_u64, 0..99_u64, 0..3_u64], 1..30),
            cut in any::<prop::sample::Index>(),
        ) {
            let text = file(&nodes, r#"["a", "<b c>", "system / d"]"#);
            let mut total = Tally::default();
            count_classes(text.as_bytes()).unwrap().into_values().for_each(|it| total.add(it));
            let bytes = nodes.iter().map(|node| node[2]).sum();
            prop_assert_eq!(total, Tally { count: nodes.len() as u64, bytes });
            prop_assert!(count_classes(&text.as_bytes()[..cut.index(text.len())]).is_err());
        }
    }
}
