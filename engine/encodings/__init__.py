"""How genotypes are stored, written, drawn at random and compared."""
