//! Commands that reach behind the page, each under a grant.

use super::{choices, parameters};

parameters! {
    Evaluate {
        /// () => …, or (element) => … with target
        function: String,
        ..
        target: Option<String>,
    }

    GetCookies {
        ..
        urls: Vec<String>,
    }

    SetCookies { cookies: Vec<Cookie>, }

    /// With neither `url` nor `domain`, the cookie is for the current page.
    Cookie {
        name: String,
        value: String,
        ..
        url: Option<String>,
        domain: Option<String>,
        path: Option<String>,
        /// Unix seconds; a past time deletes
        expires: Option<f64>,
        http_only: bool,
        secure: bool,
        same_site: Option<SameSite>,
    }

    GetStorage {
        ..
        area: StorageArea,
        key: Option<String>,
    }

    SetStorage {
        key: String,
        ..
        /// Leave out to remove
        value: Option<String>,
        area: StorageArea,
    }
}

choices! {
    SameSite "PascalCase" { Lax, Strict, None }
    StorageArea "lowercase" { Local, Session }
}
