//! Commands that give a page input. A `target` is a ref or a unique CSS selector.

use super::{choices, parameters};

parameters! {
    /// Takes `target`, or `x` and `y` in the viewport.
    Click {
        ..
        target: Option<String>,
        x: Option<f64>,
        y: Option<f64>,
        button: Button,
        double_click: bool,
        modifiers: Vec<Modifier>,
    }

    Hover {
        ..
        target: Option<String>,
        x: Option<f64>,
        y: Option<f64>,
    }

    Type {
        target: String,
        text: String,
        ..
        /// Press Enter after
        submit: bool,
        /// Key by key
        slowly: bool,
        append: bool,
        /// Hide the text from now on
        sensitive: bool,
    }

    FillForm { fields: Vec<Field>, }

    /// The element itself says whether it is typed into, checked or selected from.
    Field {
        target: String,
        /// Text, option, or true/false
        value: String,
    }

    PressKey {
        /// Such as Enter or Control+a
        key: String,
        ..
        target: Option<String>,
    }

    /// Takes `values` or `index`.
    SelectOption {
        target: String,
        ..
        /// Values or labels
        values: Vec<String>,
        index: Option<usize>,
        by: OptionMatch,
    }

    Drag {
        start_target: String,
        end_target: String,
    }

    /// Sends or drops a held write. A sent one is answered like the action that it belongs to.
    Decide {
        hold: String,
        send: bool,
        ..
        /// Also lets its like pass for the rest of the session, if of kind Write.
        remember: bool,
    }

    HandleDialog {
        accept: bool,
        ..
        prompt_text: Option<String>,
    }
}

choices! {
    Button "lowercase" { Left, Right, Middle }
    Modifier "PascalCase" { Alt, Control, ControlOrMeta, Meta, Shift }
    OptionMatch "lowercase" { Any, Value, Label }
}
