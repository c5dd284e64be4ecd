"""How the window draws genotypes. An encoding's painter is one module here."""
