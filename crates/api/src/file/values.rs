//! The `Secret` and `ConfigMap` documents of a policy file. They are read by hand, since serde's
//! errors quote what they refuse.

use std::collections::BTreeMap;
use std::fmt;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cloche_policy::secrets::KeyRef;
use cloche_protocol::egress::ClientCertificate;
use serde_yaml::Value;

use super::documents::{Metadata, decode};
use crate::fault::{Fault, Step, fault};

/// The data of Secrets, or of ConfigMaps, by namespace, name and key.
#[derive(Clone, Default, PartialEq)]
pub struct Values(BTreeMap<(String, String), BTreeMap<String, Vec<u8>>>);

impl Values {
    pub fn get(&self, namespace: &str, place: &KeyRef) -> Option<&[u8]> {
        let object = self.0.get(&(namespace.to_owned(), place.name.clone()))?;
        object.get(&place.key).map(Vec::as_slice)
    }

    pub fn client_certificate(&self, namespace: &str, name: &str) -> Option<ClientCertificate> {
        let object = self.0.get(&(namespace.to_owned(), name.to_owned()))?;
        let [chain, key] = ClientCertificate::KEYS.map(|key| object.get(key).cloned());
        Some(ClientCertificate { chain: chain?, key: key? })
    }

    /// Fails with the name of an object that both hold.
    pub fn merge(&mut self, other: Self) -> Result<(), String> {
        other.0.into_iter().try_for_each(|(id, data)| match self.0.insert(id.clone(), data) {
            Some(_) => Err(id.1),
            None => Ok(()),
        })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl fmt::Debug for Values {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}

/// Which field of a kind holds base64, and which holds text.
pub(super) struct Layout {
    encoded: &'static str,
    plain: &'static str,
}

pub(super) const SECRET: Layout = Layout { encoded: "data", plain: "stringData" };
pub(super) const CONFIG_MAP: Layout = Layout { encoded: "binaryData", plain: "data" };

pub(super) fn collect(document: &Value, layout: &Layout, into: &mut Values) -> Result<(), Fault> {
    let Layout { encoded, plain } = *layout;
    let known = ["apiVersion", "kind", "metadata", "type", "immutable", encoded, plain];
    let mut fields = document.as_mapping().into_iter().flat_map(|fields| fields.keys());
    if !fields.all(|field| field.as_str().is_some_and(|field| known.contains(&field))) {
        return Err(fault("", format!("this document may hold only {}", known.join(", "))));
    }
    if document["apiVersion"].as_str() != Some("v1") {
        return Err(fault("apiVersion", "write v1"));
    }
    let metadata: Metadata = decode(document["metadata"].clone()).map_err(|_| {
        fault("metadata", "write a name, and if needed a namespace, labels and annotations as text")
    })?;
    let namespace = metadata.namespace()?;
    let name = metadata.name.ok_or_else(|| fault("metadata.name", "it is missing"))?;
    let mut data = BTreeMap::new();
    // Text comes second, since it wins in Kubernetes too.
    for field in [encoded, plain].into_iter().filter(|field| !document[*field].is_null()) {
        let no_map = || fault(field, "write a map from keys to values, such as password: \"...\"");
        for (key, value) in document[field].as_mapping().ok_or_else(no_map)? {
            let key = key.as_str().ok_or_else(no_map)?;
            // With a comma in a password, {password: a,b} makes a key of its end.
            let no_text = || fault(field, "one of its values is not text. Put each in quotes");
            let Value::String(text) = value else { return Err(no_text()) };
            let bytes = if field == plain { Ok(text.clone().into()) } else { unwrapped(text) };
            let bytes = bytes.map_err(|_| Fault {
                path: vec![Step::Key(field.into()), Step::Key(key.into())],
                problem: format!("it is not base64. Plain text goes in {plain}"),
            })?;
            data.insert(key.to_owned(), bytes);
        }
    }
    let one = Values([((namespace, name), data)].into());
    into.merge(one)
        .map_err(|name| fault("metadata.name", format!("{name:?} comes twice. Keep one")))
}

/// `base64` wraps its lines.
fn unwrapped(text: &str) -> Result<Vec<u8>, base64::DecodeError> {
    STANDARD.decode(text.split_ascii_whitespace().collect::<String>())
}
