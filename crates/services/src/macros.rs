//! Short forms for an operation's input and output.

/// Declares a typed input. Misspelt fields are errors, and those after `..` may be left out.
#[macro_export]
macro_rules! inputs {
    ($($(#[$meta:meta])* $name:ident {
        $($(#[$required_meta:meta])* $required:ident: $required_type:ty,)*
        $(.. $($(#[$optional_meta:meta])* $optional:ident: $optional_type:ty,)*)?
    })*) => {$(
        #[derive(Clone, serde::Deserialize, schemars::JsonSchema)]
        #[serde(deny_unknown_fields)]
        $(#[$meta])*
        pub struct $name {
            $($(#[$required_meta])* pub $required: $required_type,)*
            $($($(#[$optional_meta])* pub $optional: Option<$optional_type>,)*)?
        }
    )*};
}

/// Declares a JSON reply, from which its schema comes too.
#[macro_export]
macro_rules! outputs {
    ($($(#[$meta:meta])* $name:ident { $($(#[$field_meta:meta])* $field:ident: $type:ty,)* })*) => {$(
        #[derive(Clone, serde::Serialize, schemars::JsonSchema)]
        $(#[$meta])*
        pub struct $name {
            $($(#[$field_meta])* pub $field: $type,)*
        }
    )*};
}

inputs! { Nothing {} }
