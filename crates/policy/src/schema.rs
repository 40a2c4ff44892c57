//! Schemas that make the API server refuse what this crate's parsers refuse.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

use crate::{DirectCidr, HostPattern, Ports, PrivateRange, Span};

macro_rules! schema {
    ($name:ident, $body:tt) => {
        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn inline_schema() -> bool {
                true
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!($body)
            }
        }
    };
}

schema!(HostPattern, { "type": "string", "maxLength": 255 });
schema!(PrivateRange, { "type": "string", "maxLength": 43 });
schema!(DirectCidr, { "type": "string", "maxLength": 43 });
schema!(Span, { "type": "string", "maxLength": 32 });
schema!(Ports, {
    "type": "array",
    "minItems": 1,
    "items": { "type": "integer", "minimum": 1, "maximum": 65535 },
});
