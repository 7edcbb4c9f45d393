"""The model. This is the only file that imports torch."""

import numpy as np
import torch
import transformers

from model_server.naming.vocabulary import KINDS
from whatmoved.arrays import Bytes, Floats


class Siglip:
    def __init__(self, folder: str) -> None:
        transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
        transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        self._model = transformers.SiglipModel.from_pretrained(folder)
        self.size = 224
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        prompts = [f"a 3d model of a {kind.phrases[0]}." for kind in KINDS]
        ids = tokenizer(prompts, padding="max_length", max_length=64, return_tensors="pt").input_ids
        with torch.inference_mode():
            self._texts = torch.nn.functional.normalize(self._model.text_model(ids).pooler_output)

    @torch.inference_mode()
    def scores(self, image: Bytes) -> Floats:
        pixels = torch.tensor(image).permute(2, 0, 1)[None] / 127.5 - 1
        seen = torch.nn.functional.normalize(self._model.vision_model(pixels).pooler_output)[0]
        return np.asarray((self._texts @ seen * self._model.logit_scale.exp()).numpy())
