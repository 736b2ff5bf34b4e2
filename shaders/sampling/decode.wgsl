// Turns a number into one of a ticket's pairs. The including kernel declares `sides`, `tickets`,
// `meetings` and `ids`.

fn set_bit(bits: u32, rank: u32) -> u32 {
    var rest = bits;
    for (var passed = 0u; passed < rank; passed++) {
        rest &= rest - 1u;
    }
    return firstTrailingBit(rest);
}

fn pair_of_ticket(ticket: u32, number: u32) -> Wide {
    var place = ticket * TICKET_LEAVES;
    for (var stride = TICKET_LEAVES / 2u; stride > 0u; stride /= 2u) {
        place += select(0u, stride, meetings[place + stride - 1u].y >> 16u <= number);
    }
    let meeting = meetings[place];
    let lanes = vec2(meeting.y, meeting.y >> 8u) & vec2(255u);
    let rank = (meeting.y >> 16u) - 1u - number;
    let first = tickets[ticket].first;
    let side = sides[tickets[ticket].side];
    let width = countOneBits(lanes.y);
    // Within one leaf, each element is paired with those up to half way round from it.
    let ours = select(rank / width, (rank + rank / width + 1u) % width, meets_itself(side, first, meeting.x));
    let own = first + set_bit(lanes.x, ours);
    let other = meeting.x + set_bit(lanes.y, rank % width);
    let pair = vec2(ids[side.queries.ids + own], ids[side.targets.ids + other]);
    return key_of(side.kind, select(pair, pair.yx, side.reversed == 1u));
}
