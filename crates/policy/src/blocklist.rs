//! `spec.egress.denyFrom`: long lists of hosts to refuse.

use std::collections::HashSet;
use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::net::IpAddr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::address::{AddressClass, behind_nat64, classify};
use crate::secrets::KeyRef;
use crate::{Host, Invalid};

/// Where a blocklist comes from.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "Written", into = "Written")]
pub enum BlocklistSource {
    ConfigMap(KeyRef),
    File(String),
}

/// A blocklist in hosts or plain format, gzipped or not. Set one of the two fields.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schemars(extend("minProperties" = 1, "maxProperties" = 1))]
struct Written {
    /// A key of a ConfigMap in the policy's namespace, in data or binaryData.
    #[serde(skip_serializing_if = "Option::is_none")]
    config_map_key_ref: Option<KeyRef>,
    /// In a cluster, a file in the proxy's blocklist folder. On a laptop, a path from the policy
    /// file's folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 1024))]
    file: Option<String>,
}

impl TryFrom<Written> for BlocklistSource {
    type Error = &'static str;

    fn try_from(written: Written) -> Result<Self, Self::Error> {
        match (written.config_map_key_ref, written.file) {
            (Some(key), None) => Ok(Self::ConfigMap(key)),
            (None, Some(file)) => Ok(Self::File(file)),
            _ => Err("a blocklist needs either configMapKeyRef or file, and not both"),
        }
    }
}

impl From<BlocklistSource> for Written {
    fn from(source: BlocklistSource) -> Self {
        match source {
            BlocklistSource::ConfigMap(key) => Self { config_map_key_ref: Some(key), file: None },
            BlocklistSource::File(file) => Self { config_map_key_ref: None, file: Some(file) },
        }
    }
}

impl fmt::Display for BlocklistSource {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::ConfigMap(KeyRef { name, key }) => write!(f, "key {key:?} of ConfigMap {name:?}"),
            Self::File(file) => write!(f, "file {file:?}"),
        }
    }
}

/// A set of domains, each with its subdomains, and of IP addresses.
///
/// It keeps a keyed 64-bit hash of each and not its text. A collision, about one lookup in 10^12,
/// would refuse a host and never let one through.
#[derive(Default)]
pub struct Blocklist {
    key: RandomState,
    entries: HashSet<u64>,
    skipped: usize,
    first_skipped: Option<usize>,
}

impl Blocklist {
    /// The most text that a list may hold.
    pub const MAX_BYTES: usize = 128 * 1024 * 1024;
    const MAX_ENTRIES: usize = 3_000_000;

    /// Published lists hold some junk, which is skipped. A text that is mostly junk is refused,
    /// since that is what a failed download looks like. No error quotes the text.
    pub fn parse(bytes: &[u8]) -> Result<Self, Invalid> {
        if bytes.len() > Self::MAX_BYTES {
            return Err(Invalid("it holds more than 128 MiB of text. Split it".into()));
        }
        // Bytes that are not UTF-8 are replaced, so a comment in another encoding spoils nothing.
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        if text.trim().is_empty() {
            return Err(Invalid("it is empty. If that is meant, put a # comment in it".into()));
        }
        let (mut list, mut understood) = (Self::default(), 0);
        let lines = text.lines().flat_map(|line| line.split('\r')).map(without_comment);
        for (line, number) in lines.zip(1..).filter(|(line, _)| !line.is_empty()) {
            if list.add_line(line).is_some() {
                understood += 1;
            } else {
                list.skipped += 1;
                list.first_skipped.get_or_insert(number);
            }
            if list.entries.len() > Self::MAX_ENTRIES {
                return Err(Invalid("it holds more than 3 million entries. Split it".into()));
            }
        }
        if let Some(first) = list.first_skipped.filter(|_| list.skipped > understood) {
            return Err(Invalid(format!(
                "{} of its {} lines name no host, and the first is line {first}. Write one domain \
                 on each line, or an address and a domain as in a hosts file",
                list.skipped,
                list.skipped + understood
            )));
        }
        Ok(list)
    }

    pub fn holds(&self, host: &Host) -> bool {
        match host {
            Host::Ip(ip) => [Some(*ip), behind_nat64(*ip).map(IpAddr::V4)]
                .into_iter()
                .flatten()
                .any(|form| self.entries.contains(&self.key.hash_one(form))),
            Host::Name(name) => {
                std::iter::successors(Some(name.as_str()), |rest| Some(rest.split_once('.')?.1))
                    .any(|domain| self.entries.contains(&self.key.hash_one(domain)))
            }
        }
    }

    pub fn entries(&self) -> usize {
        self.entries.len()
    }

    /// How many lines were not understood.
    pub fn skipped(&self) -> usize {
        self.skipped
    }

    /// The number of the first such line.
    pub fn first_skipped(&self) -> Option<usize> {
        self.first_skipped
    }

    fn add_line(&mut self, line: &str) -> Option<()> {
        let Some((first, names)) = line.split_once(char::is_whitespace) else {
            // A spreadsheet may quote its one column, and add empty ones.
            return self.add(line.trim_end_matches([',', ';']).trim_matches('"'));
        };
        let address = first.split('%').next()?.parse().ok()?;
        let mut names =
            names.split(char::is_whitespace).filter(|name| !is_this_machine(name)).peekable();
        // Such as `203.0.113.7 12`, with a score. It must not pass for understood, and block nothing.
        if names.peek().is_none()
            && matches!(classify(address), AddressClass::Public | AddressClass::Private)
        {
            return None;
        }
        names.map(|name| self.add(name)).fold(Some(()), Option::and)
    }

    fn add(&mut self, word: &str) -> Option<()> {
        if self.entries.len() > Self::MAX_ENTRIES {
            return None;
        }
        let adblock = word.strip_prefix("||").and_then(|rest| rest.strip_suffix('^'));
        let bare = adblock.or(word.strip_prefix("*.")).or(word.strip_prefix('.')).unwrap_or(word);
        self.entries.insert(match bare.parse().ok()? {
            Host::Ip(ip) => self.key.hash_one(ip),
            Host::Name(name) => self.key.hash_one(name.as_str()),
        });
        Some(())
    }
}

fn without_comment(line: &str) -> &str {
    let line = line.trim();
    // In an ad blocker's list, example.com##.banner hides an element and blocks no host.
    let hides = line
        .split(char::is_whitespace)
        .next()
        .is_some_and(|word| ["##", "#@#", "#?#", "#$#"].iter().any(|marker| word.contains(marker)));
    if hides || line.starts_with(['!', ';']) || line.starts_with("[Adblock") {
        return "";
    }
    line.split('#').next().unwrap_or_default().trim()
}

/// A hosts file opens with names such as localhost and ip6-allnodes, which it does not block.
fn is_this_machine(name: &str) -> bool {
    !name.contains('.') || name.eq_ignore_ascii_case("localhost.localdomain") || name == "0.0.0.0"
}
