//! Kubernetes' libraries for IP addresses and CIDRs.

use std::net::IpAddr;

use crate::lang::cel::budget::Budget;
use crate::lang::cel::outcome::{Outcome, unparsable};
use crate::lang::cel::value::CelValue;

/// An address with the length of its network prefix.
struct Cidr {
    address: IpAddr,
    prefix_length: u8,
}

pub(super) fn call(name: &str, operands: &[CelValue], _: &mut Budget) -> Outcome<Option<CelValue>> {
    let result = match (name, operands) {
        ("isIP", [CelValue::Str(text)]) => CelValue::Bool(parse_ip(text).is_some()),
        ("ip", [CelValue::Str(text)]) => CelValue::Ip(require_ip(text)?),
        ("ip.isCanonical", [CelValue::Str(text)]) => {
            CelValue::Bool(require_ip(text)?.to_string() == *text)
        }
        ("family", [CelValue::Ip(address)]) => CelValue::Int(if address.is_ipv4() { 4 } else { 6 }),
        ("isUnspecified", [CelValue::Ip(address)]) => CelValue::Bool(address.is_unspecified()),
        ("isLoopback", [CelValue::Ip(address)]) => CelValue::Bool(address.is_loopback()),
        ("isLinkLocalUnicast", [CelValue::Ip(address)]) => {
            CelValue::Bool(is_link_local_unicast(*address))
        }
        ("isLinkLocalMulticast", [CelValue::Ip(address)]) => {
            CelValue::Bool(is_link_local_multicast(*address))
        }
        ("isGlobalUnicast", [CelValue::Ip(address)]) => CelValue::Bool(is_global_unicast(*address)),
        ("isCIDR", [CelValue::Str(text)]) => CelValue::Bool(parse_cidr(text).is_some()),
        ("cidr", [CelValue::Str(text)]) => {
            let cidr = require_cidr(text)?;
            CelValue::Cidr(cidr.address, cidr.prefix_length)
        }
        ("ip", [CelValue::Cidr(address, _)]) => CelValue::Ip(*address),
        ("masked", [CelValue::Cidr(address, bits)]) => CelValue::Cidr(mask(*address, *bits), *bits),
        ("prefixLength", [CelValue::Cidr(_, bits)]) => CelValue::Int((*bits).into()),
        ("containsIP" | "containsCIDR", [CelValue::Cidr(outer, bits), argument]) => {
            let inner = match argument {
                CelValue::Ip(address) => Cidr::single(*address),
                CelValue::Cidr(address, prefix_length) => Cidr {
                    address: *address,
                    prefix_length: *prefix_length,
                },
                CelValue::Str(text) if name == "containsIP" => Cidr::single(require_ip(text)?),
                CelValue::Str(text) => require_cidr(text)?,
                _ => return Ok(None),
            };
            let is_same_network = mask(inner.address, *bits) == mask(*outer, *bits);
            CelValue::Bool(is_same_network && inner.prefix_length >= *bits)
        }
        _ => return Ok(None),
    };
    Ok(Some(result))
}

impl Cidr {
    /// The network that has only one address.
    fn single(address: IpAddr) -> Cidr {
        Cidr {
            address,
            prefix_length: bit_length(address),
        }
    }
}

fn bit_length(address: IpAddr) -> u8 {
    if address.is_ipv4() { 32 } else { 128 }
}

fn parse_ip(text: &str) -> Option<IpAddr> {
    let address: IpAddr = text.parse().ok()?;
    // Kubernetes rejects an IPv4 address that is written as IPv6, such as `::ffff:1.2.3.4`.
    if address.to_canonical() != address {
        return None;
    }
    Some(address)
}

fn parse_cidr(text: &str) -> Option<Cidr> {
    let (address, digits) = text.split_once('/')?;
    let address = parse_ip(address)?;
    let prefix_length: u8 = digits.parse().ok()?;
    // Printing the number again rules out a sign and leading zeros.
    if prefix_length > bit_length(address) || prefix_length.to_string() != digits {
        return None;
    }
    Some(Cidr {
        address,
        prefix_length,
    })
}

fn require_ip(text: &str) -> Outcome<IpAddr> {
    parse_ip(text).ok_or_else(|| unparsable("an IP address", text))
}

fn require_cidr(text: &str) -> Outcome<Cidr> {
    parse_cidr(text).ok_or_else(|| unparsable("a CIDR", text))
}

/// Clears the bits of an address after its prefix.
fn mask(address: IpAddr, prefix_length: u8) -> IpAddr {
    match address {
        IpAddr::V4(address) => {
            let host_bits = u32::MAX.unbounded_shr(prefix_length.into());
            IpAddr::V4((address.to_bits() & !host_bits).into())
        }
        IpAddr::V6(address) => {
            let host_bits = u128::MAX.unbounded_shr(prefix_length.into());
            IpAddr::V6((address.to_bits() & !host_bits).into())
        }
    }
}

fn is_link_local_unicast(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => address.is_link_local(),
        IpAddr::V6(address) => address.is_unicast_link_local(),
    }
}

fn is_link_local_multicast(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => matches!(address.octets(), [224, 0, 0, _]),
        // The prefix is `ffX2`, where X holds flags.
        IpAddr::V6(address) => address.segments()[0] & 0xff0f == 0xff02,
    }
}

/// As in Go, private addresses count as global.
fn is_global_unicast(address: IpAddr) -> bool {
    let is_broadcast = matches!(address, IpAddr::V4(address) if address.is_broadcast());
    !(address.is_unspecified()
        || address.is_loopback()
        || address.is_multicast()
        || is_link_local_unicast(address)
        || is_broadcast)
}
