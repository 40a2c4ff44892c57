//! The `ports` of a rule.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Never empty: in a NetworkPolicy, no ports would mean every port.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Ports(pub(crate) Vec<u16>);

impl Ports {
    pub fn as_slice(&self) -> &[u16] {
        &self.0
    }

    pub fn contains(&self, port: u16) -> bool {
        self.0.contains(&port)
    }
}

impl Default for Ports {
    fn default() -> Self {
        Self(vec![80, 443])
    }
}

impl fmt::Display for Ports {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?}", self.0)
    }
}

impl<'de> Deserialize<'de> for Ports {
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_seq(PortsVisitor)
    }
}

struct PortsVisitor;

impl<'de> serde::de::Visitor<'de> for PortsVisitor {
    type Value = Ports;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list of ports, such as [443]")
    }

    fn visit_seq<A: serde::de::SeqAccess<'de>>(self, mut items: A) -> Result<Ports, A::Error> {
        use serde::de::Error;
        let mut ports = Vec::new();
        while let Some(number) = items.next_element::<i64>()? {
            match u16::try_from(number) {
                Ok(port @ 1..) => ports.push(port),
                _ => return Err(Error::custom(format!("{number} is not a port from 1 to 65535"))),
            }
        }
        if ports.is_empty() {
            return Err(Error::custom("list at least one port, or leave ports out for 80 and 443"));
        }
        Ok(Ports(ports))
    }
}
