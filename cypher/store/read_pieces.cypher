MATCH (piece:GraphrecPiece {stamp: $stamp})
RETURN piece.data AS data, piece.pieces AS pieces
ORDER BY piece.number
