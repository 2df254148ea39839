# Fake cards for the real programs, through tests/unit/daq/cards.c. Load support/shims first.

# The words of a card's file, in the order of its struct panel.
declare -gA PANEL=([card]=0 [unplugged]=1 [generation]=2 [outside]=3 [count]=4 [ao_error]=5
    [directions]=6 [latch]=7 [ao0]=8 [ao1]=9)

# Makes the files ni and plain, and has the next daemon find cards behind them.
# shellcheck disable=SC2034 # start_daemon reads DAEMON_PREFIX
fit_cards() {
    [[ -z $DS_SANITIZED ]] || skip "the sanitizers do not bear a preloaded library"
    needs_rights

    head -c 40 /dev/zero | tee ni >plain
    poke plain card 1
    : >journal
    WITH_CARDS=(env "LD_PRELOAD=$DS_BUILD/tests/unit/daq/cards.so" "DS_CARD_JOURNAL=$PWD/journal")
    DAEMON_PREFIX=("${WITH_CARDS[@]}")
}

# poke CARD WORD VALUE, for a value under 65536.
poke() {
    printf '%b' "$(printf '\\x%02x\\x%02x\\x00\\x00' $(($3 & 255)) $(($3 >> 8)))" |
        dd of="$1" bs=4 seek="${PANEL[$2]}" iflag=fullblock conv=notrunc status=none
}

# peek CARD WORD
peek() {
    od -An -tu4 -j $((4 * ${PANEL[$2]})) -N 4 "$1" | tr -d ' '
}

# Writes the shipped bench as lab.yaml, for the card ni with its stop lines closed, and the hybrid
# arm on it as test.yaml. The card's force is no specimen's, so the model does not get it.
fit_shipped_bench() {
    fit_cards
    poke ni outside 6
    sed "s|/dev/comedi0,|$PWD/ni, calibration: none,|" "$CONF/benches/ni-pci-6221.yaml" >lab.yaml
    sed -e 's|^daq:.*|daq: {backend: comedi, bench: lab, enable_delay: 5 ms}|' \
        -e 's|^loop:.*|loop: {rate: 1 kHz, max_late: 1000000, fade_in: 20 ms, fade_out: 20 ms}|' \
        -e 's|^      port: y|&\n      gain: 0|' -e '/^rig:/,$d' "$CONF/arm-hybrid.yaml" >test.yaml
}

# The journal as an array of {card, line or ao, code, time}.
changes() {
    jq -Rn '[inputs | split(" ") | map(tonumber) |
             {card: .[0], (if .[1] == 1 then "ao" else "line" end): .[2], code: .[3], time: .[4]}]' \
        <journal
}
