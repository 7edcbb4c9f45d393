"""Rewrites the default naming model's embeddings of the vocabulary. Run it when a phrase changes."""

from model_server.naming import DEFAULT_MODEL, phrases
from model_server.naming.siglip import Siglip
from model_server.naming.weights import model_folder


def main() -> None:
    model = Siglip(model_folder(DEFAULT_MODEL))
    phrases.SHIPPED.write_bytes(phrases.to_bytes(model, phrases.embed(model)))


if __name__ == "__main__":
    main()
