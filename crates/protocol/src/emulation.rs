//! The device, colour scheme and position that a session shows to pages.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Failure, Viewport};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Emulation {
    pub device: Option<Device>,
    pub color_scheme: Option<ColorScheme>,
    pub geolocation: Option<Geolocation>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Device {
    #[serde(alias = "Phone")]
    Phone,
    #[serde(alias = "Tablet")]
    Tablet,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ColorScheme {
    Light,
    Dark,
}

/// The position that pages get when they ask for one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Geolocation {
    /// From -90 to 90.
    #[schemars(range(min = -90, max = 90))]
    pub latitude: f64,
    /// From -180 to 180.
    #[schemars(range(min = -180, max = 180))]
    pub longitude: f64,
}

// JSON has no NaN.
impl Eq for Geolocation {}

impl Emulation {
    pub fn is_none(&self) -> bool {
        *self == Self::default()
    }

    pub fn check(&self) -> Result<(), Failure> {
        match self.geolocation {
            Some(at) if at.latitude.abs() > 90.0 || at.longitude.abs() > 180.0 => {
                Err(Failure::invalid(
                    "the geolocation is not on Earth. Give a latitude from -90 to 90, and a longitude from -180 to 180.",
                ))
            }
            _ => Ok(()),
        }
    }

    /// For a session that names no size.
    pub fn viewport(&self) -> Viewport {
        match self.device {
            Some(Device::Phone) => Viewport { width: 412, height: 839 },
            Some(Device::Tablet) => Viewport { width: 800, height: 1180 },
            None => Viewport::default(),
        }
    }

    /// For a session that names none. Chrome on Android has given this system and model since version 110.
    pub fn user_agent(&self) -> Option<String> {
        let mobile = if self.device? == Device::Phone { "Mobile " } else { "" };
        Some(format!(
            "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/156.0.0.0 {mobile}Safari/537.36"
        ))
    }
}

impl ColorScheme {
    pub fn name(self) -> &'static str {
        if self == Self::Dark { "dark" } else { "light" }
    }
}
