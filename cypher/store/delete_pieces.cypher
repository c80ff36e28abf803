MATCH (piece:GraphrecPiece {stamp: $stamp})
DELETE piece
