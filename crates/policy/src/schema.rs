//! Schemas that make the API server refuse what this crate's parsers refuse.
//!
//! CEL cannot apply IDNA, so a few malformed international names pass here. The controller then
//! marks that policy invalid, and it allows nothing.

use ipnet::{IpNet, Ipv4Net, Ipv6Net};
use serde_json::{Value, json};

use crate::address::overlap_with_host_only;
use crate::content::{MAX_RULE_CHARS, MAX_RULE_FIELDS, MAX_RULE_VALUES};
use crate::names::MAX_NAME_BYTES;
use crate::{
    DirectCidr, FieldValues, HostPattern, Method, NamePattern, PathPrefix, Ports, PrivateRange,
    Span,
};

/// Gives a type a schema that is written out wherever the type is used.
macro_rules! schema {
    ($name:ident, $body:tt) => {
        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn inline_schema() -> bool {
                true
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!($body)
            }
        }
    };
}

pub(crate) use schema;

fn rule(rule: impl Into<String>, message: impl Into<String>) -> Value {
    json!({ "rule": rule.into(), "message": message.into() })
}

fn host_rules() -> [Value; 3] {
    let name = r"self.matches(r'^(\*\.)?([-\w\pL\pM\pN\p{So}]{1,63}(\.|$))+$')";
    let bracketed = "self.startsWith('[') && self.endsWith(']') && self.contains(':') \
                     && isIP(self.substring(1, size(self) - 1))";
    [
        rule(
            format!("self == '*' || {name} || isIP(self) || ({bracketed})"),
            "write a host such as shop.example.com, *.example.com or *, with no scheme, port or path",
        ),
        // A name that ends in a number is read as an IPv4 address.
        rule(
            r"!self.matches(r'(?i)(^|\.)([0-9]+|0x[0-9a-f]*)\.?$') || isIP(self)",
            "write an IPv4 address as four numbers from 0 to 255, with no wildcard",
        ),
        rule(
            "size(self) <= 253 + (self.startsWith('*.') ? 2 : 0) + (self.endsWith('.') ? 1 : 0)",
            "a host name has at most 253 characters",
        ),
    ]
}

fn range_rule() -> Value {
    rule(
        "isCIDR(self) && cidr(self) == cidr(self).masked()",
        "write an address range such as 10.20.0.0/16, with no bits set past its prefix",
    )
}

fn direct_rules() -> Vec<Value> {
    let whole = rule(
        "!self.endsWith('/0')",
        "/0 would open every address past the proxy. List narrower ranges, or allow the host \"*\"",
    );
    let everything = [Ipv4Net::default().into(), Ipv6Net::default().into()];
    let closed = everything.into_iter().flat_map(host_only_within).map(|range| {
        rule(
            format!(
                "!isCIDR(self) || self.endsWith('/0') \
                 || !(cidr(self).containsCIDR('{range}') || cidr('{range}').containsCIDR(self))"
            ),
            format!(
                "it overlaps {range}. Loopback, link-local and metadata ranges cannot be opened"
            ),
        )
    });
    [range_rule(), whole].into_iter().chain(closed).collect()
}

/// Found by halving, with the parser's own test, so that the two cannot differ.
fn host_only_within(range: IpNet) -> Vec<IpNet> {
    match overlap_with_host_only(&range) {
        None => Vec::new(),
        Some((closed, _)) if closed.contains(&range) => vec![range],
        Some(_) => {
            let halves = range.subnets(range.prefix_len() + 1).into_iter().flatten();
            halves.flat_map(host_only_within).collect()
        }
    }
}

fn span_rule() -> Value {
    rule(
        r"self.matches(r'(?i)^([1-9][0-9]?|[12][0-9][0-9]|3[0-5][0-9]|36[0-5])d$') || (self.matches(r'(?i)^([0-9]{1,6}(\.[0-9]{1,2})?(ms|s|m|h))+$') && duration(self.lowerAscii()) >= duration('1ms') && duration(self.lowerAscii()) <= duration('8760h'))",
        "write a length of time from 1ms to 8760h, such as 90s, 1h30m or 7d",
    )
}

schema!(HostPattern, { "type": "string", "maxLength": 256, "x-kubernetes-validations": host_rules() });
schema!(PrivateRange, { "type": "string", "maxLength": 43, "x-kubernetes-validations": [range_rule()] });
schema!(DirectCidr, { "type": "string", "maxLength": 43, "x-kubernetes-validations": direct_rules() });
schema!(Method, { "type": "string", "enum": Method::ALL });
schema!(PathPrefix, {
    "type": "string",
    "maxLength": 1024,
    "pattern": r"^/[^?#*\\\s\pZ]*$",
    // A `..` segment, plain or encoded. As CEL, 64,000 paths would be over the cost budget.
    "not": { "pattern": r"(?i)(/|%(25)*(2f|5c))(\.|%(25)*2e){2}($|[/;]|%(25)*(2f|5c|3b|3f|23|00))" },
});
schema!(NamePattern, {
    "type": "string",
    "maxLength": MAX_NAME_BYTES,
    "pattern": "^[A-Za-z0-9*][-._A-Za-z0-9*]*$",
});
schema!(Span, { "type": "string", "maxLength": 32, "x-kubernetes-validations": [span_rule()] });
schema!(Ports, {
    "type": "array",
    "minItems": 1,
    "items": { "type": "integer", "minimum": 1, "maximum": 65535 },
});
schema!(FieldValues, {
    "type": "object",
    "maxProperties": MAX_RULE_FIELDS,
    "additionalProperties": {
        "type": "array",
        "minItems": 1,
        "maxItems": MAX_RULE_VALUES,
        "items": { "type": "string", "maxLength": MAX_RULE_CHARS },
    },
});
