//! The address ranges of `privateRanges` and `direct`.

use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;

use ipnet::IpNet;

use crate::address::overlap_with_host_only;
use crate::text_form::{Invalid, quoted, serde_as_text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PrivateRange(IpNet);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DirectCidr(IpNet);

fn parse_range(text: &str) -> Result<IpNet, Invalid> {
    let range: IpNet = text.parse().map_err(|_| {
        Invalid(format!("{} is not an address range. Write one such as 10.20.0.0/16", quoted(text)))
    })?;
    if range.addr().to_canonical() != range.addr() {
        return Err(Invalid(format!("{range} is an IPv4 range in IPv6 form. Write it as IPv4")));
    }
    if range.trunc() != range {
        return Err(Invalid(format!(
            "{range} has bits set past its prefix. Write {} for the range, or {} for one address",
            range.trunc(),
            IpNet::from(range.addr())
        )));
    }
    Ok(range)
}

impl FromStr for PrivateRange {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        parse_range(text).map(Self)
    }
}

impl FromStr for DirectCidr {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let range = parse_range(text)?;
        if range.prefix_len() == 0 {
            return Err(Invalid(format!(
                "{range} would open every address past the proxy. List narrower ranges, or allow \
                 the host \"*\""
            )));
        }
        match overlap_with_host_only(&range) {
            Some((other, class)) => Err(Invalid(format!(
                "{range} overlaps the {} range {other}, which cannot be opened. List narrower ranges",
                class.noun()
            ))),
            None => Ok(Self(range)),
        }
    }
}

macro_rules! range {
    ($name:ty) => {
        impl $name {
            pub fn contains(&self, ip: IpAddr) -> bool {
                self.0.contains(&ip.to_canonical())
            }

            pub fn covers(&self, other: &Self) -> bool {
                self.0.contains(&other.0)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        serde_as_text!($name);
    };
}

range!(PrivateRange);
range!(DirectCidr);
