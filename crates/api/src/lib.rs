//! The BrowserPolicy and BrowserSession resources.
