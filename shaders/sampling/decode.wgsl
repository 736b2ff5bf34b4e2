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
    let own = first + set_bit(lanes.x, rank / countOneBits(lanes.y));
    let other = meeting.x + set_bit(lanes.y, rank % countOneBits(lanes.y));

    let side = sides[tickets[ticket].side];
    let pair = vec2(ids[side.queries.ids + own], ids[side.targets.ids + other]);
    // A leaf that meets itself holds each pair twice.
    let is_double = params.hierarchy == 1u && side.queries.tree == side.targets.tree && first == meeting.x && own > other;
    return select(key_of(side.kind, select(pair, pair.yx, side.reversed == 1u)), NO_PAIR, is_double);
}
