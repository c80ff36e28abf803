CREATE (:GraphrecPiece {stamp: $stamp, number: $number, pieces: $pieces, data: $data})
