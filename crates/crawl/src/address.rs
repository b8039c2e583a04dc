//! Which addresses a user-given URL may lead to.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::sync::LazyLock;

use ipnet::IpNet;

/// From IANA's special-purpose registries, with multicast. The longest prefix decides; `true` is globally reachable.
const RANGES: &[(&str, bool)] = &[
    ("0.0.0.0/0", true),
    ("0.0.0.0/8", false),       // this network
    ("10.0.0.0/8", false),      // private
    ("100.64.0.0/10", false),   // carrier-grade NAT
    ("127.0.0.0/8", false),     // loopback
    ("169.254.0.0/16", false),  // link-local, and cloud metadata
    ("172.16.0.0/12", false),   // private
    ("192.0.0.0/24", false),    // protocol assignments
    ("192.0.0.9/32", true),     // port control anycast
    ("192.0.0.10/32", true),    // TURN anycast
    ("192.0.2.0/24", false),    // documentation
    ("192.88.99.0/24", false),  // former 6to4 relays
    ("192.168.0.0/16", false),  // private
    ("198.18.0.0/15", false),   // benchmarking
    ("198.51.100.0/24", false), // documentation
    ("203.0.113.0/24", false),  // documentation
    ("224.0.0.0/4", false),     // multicast
    ("240.0.0.0/4", false),     // reserved, and broadcast
    ("::/0", false),            // all but global unicast: loopback, local, multicast, unassigned
    ("2000::/3", true),         // global unicast
    ("2001::/23", false),       // protocol assignments, Teredo among them
    ("2001:1::1/128", true),    // port control anycast
    ("2001:1::2/128", true),    // TURN anycast
    ("2001:1::3/128", true),    // DNS-SD anycast
    ("2001:3::/32", true),      // automatic multicast tunnelling
    ("2001:4:112::/48", true),  // AS112
    ("2001:20::/28", true),     // ORCHIDv2
    ("2001:30::/28", true),     // drone entity tags
    ("2001:db8::/32", false),   // documentation
    ("2002::/16", false),       // 6to4
    ("3fff::/20", false),       // documentation
];

static NETWORKS: LazyLock<Vec<(IpNet, bool)>> =
    LazyLock::new(|| RANGES.iter().map(|(range, public)| (range.parse().expect("a valid range"), *public)).collect());

/// The IPv4 address that a mapped or NAT64 address really reaches.
fn embedded(address: Ipv6Addr) -> Option<Ipv4Addr> {
    let is_nat64 = address.segments()[..6] == [0x64, 0xff9b, 0, 0, 0, 0];
    address.to_ipv4_mapped().or(is_nat64.then(|| Ipv4Addr::from_bits(address.to_bits() as u32)))
}

/// Public addresses, and the ranges that the operator has opened.
#[derive(Clone, Debug, Default)]
pub struct AddressRules {
    /// Non-public ranges that may be reached all the same.
    pub allowed: Vec<IpNet>,
}

impl AddressRules {
    /// Whether a connection to this address may be made.
    pub fn permit(&self, address: IpAddr) -> bool {
        let address = match address {
            IpAddr::V6(v6) => embedded(v6).map_or(address, IpAddr::V4),
            IpAddr::V4(_) => address,
        };
        let closest = NETWORKS.iter().filter(|(net, _)| net.contains(&address)).max_by_key(|(net, _)| net.prefix_len());
        closest.is_some_and(|(_, public)| *public) || self.allowed.iter().any(|net| net.contains(&address))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn permitted(rules: &AddressRules, addresses: &'static str) -> Vec<&'static str> {
        addresses.split_whitespace().filter(|address| rules.permit(address.parse().unwrap())).collect()
    }

    #[test]
    fn only_globally_reachable_addresses_pass() {
        let closed = "0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 169.254.169.254 172.31.255.255 192.0.0.8 192.168.0.1
            198.19.0.1 203.0.113.9 224.0.0.1 255.255.255.255 :: ::1 ::10.0.0.1 ::ffff:127.0.0.1 64:ff9b::10.0.0.1
            64:ff9b:1::1 100::1 2001::1 2001:db8::1 2002:a00:1:: fc00::1 fe80::1 fec0::1 ff02::1";
        assert_eq!(permitted(&AddressRules::default(), closed), [""; 0]);
        let open = "93.184.216.34 172.32.0.1 192.0.0.9 2606:4700::1 ::ffff:93.184.216.34 64:ff9b::93.184.216.34";
        assert_eq!(permitted(&AddressRules::default(), open).len(), 6);
    }

    #[test]
    fn an_opened_range_opens_nothing_else() {
        let rules = AddressRules { allowed: vec!["127.0.0.1/32".parse().unwrap()] };
        assert_eq!(permitted(&rules, "127.0.0.1 127.0.0.2 ::1 10.0.0.1"), ["127.0.0.1"]);
    }
}
