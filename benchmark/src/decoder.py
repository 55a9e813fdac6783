"""The model of examples/decoder in eager PyTorch, timed in the same way.

Its weights are drawn by torch, so only its speed can be compared.
"""

from __future__ import annotations

import time

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

BATCH, CONTEXT, PROMPT_LENGTH, CHECKED_STEPS = 16, 256, 4, 6
WIDTH, HIDDEN, VOCABULARY, LAYERS, HEADS = 768, 2048, 32_000, 12, 12
HEAD_SIZE = WIDTH // HEADS


def matrix(outputs: int, inputs: int) -> Tensor:
    reach = (3 / inputs) ** 0.5
    return torch.empty(outputs, inputs).uniform_(-reach, reach).half().cuda()


def gain() -> Tensor:
    return torch.empty(WIDTH).uniform_(0.8, 1.2).half().cuda()


def normalised(x: Tensor, by: Tensor) -> Tensor:
    return functional.rms_norm(x, (WIDTH,), by, 1e-5)


class Layer:
    def __init__(self) -> None:
        self.attention_gain, self.feed_gain = gain(), gain()
        self.attention_in, self.attention_out = matrix(3 * WIDTH, WIDTH), matrix(WIDTH, WIDTH)
        self.feed_in, self.feed_out = matrix(2 * HIDDEN, WIDTH), matrix(WIDTH, HIDDEN)
        self.keys, self.values = torch.zeros(2, BATCH, HEADS, CONTEXT, HEAD_SIZE).half().cuda()

    def step(self, x: Tensor, position: int, turns: Tensor) -> Tensor:
        projected = functional.linear(normalised(x, self.attention_gain), self.attention_in)
        projected = projected.view(BATCH, 3, HEADS, HEAD_SIZE)
        pairs = torch.view_as_complex(projected[:, :2].float().unflatten(-1, (-1, 2)))
        query, key = torch.view_as_real(pairs * turns).flatten(-2).half().unbind(1)
        self.keys[:, :, position], self.values[:, :, position] = key, projected[:, 2]
        attended = functional.scaled_dot_product_attention(
            query.unsqueeze(2), self.keys[:, :, : position + 1], self.values[:, :, : position + 1]
        )
        x = x + functional.linear(attended.reshape(BATCH, WIDTH), self.attention_out)
        gates, values = functional.linear(normalised(x, self.feed_gain), self.feed_in).chunk(2, -1)
        return x + functional.linear(functional.silu(gates) * values, self.feed_out)


class Decoder:
    def __init__(self) -> None:
        self.layers = [Layer() for _ in range(LAYERS)]
        self.embedding, self.last_gain = matrix(VOCABULARY, WIDTH), gain()
        self.tokens = torch.randint(VOCABULARY, (CONTEXT, BATCH)).cuda()
        speeds = 10_000.0 ** (-torch.arange(0, HEAD_SIZE, 2) / HEAD_SIZE)
        angles = torch.outer(torch.arange(CONTEXT), speeds)
        self.turns = torch.polar(torch.ones_like(angles), angles).cuda()

    def decode(self, positions: range) -> float:
        """Gives the seconds that it took."""
        start = time.perf_counter()
        for position in positions:
            x = self.embedding[self.tokens[position]]
            for layer in self.layers:
                x = layer.step(x, position, self.turns[position])
            logits = functional.linear(normalised(x, self.last_gain), self.embedding).float()
            if position + 1 >= PROMPT_LENGTH:
                noise = -torch.empty_like(logits).exponential_().log()
                self.tokens[position + 1] = (logits + noise).argmax(-1)
        torch.cuda.synchronize()
        return time.perf_counter() - start


def main() -> None:
    torch.manual_seed(0)
    decoder = Decoder()
    torch.cuda.synchronize()
    print(f"the first token came after {1000 * decoder.decode(range(PROMPT_LENGTH)):.1f}ms")
    decoder.decode(range(PROMPT_LENGTH, CHECKED_STEPS))
    timed = range(CHECKED_STEPS, CONTEXT - 1)
    rate = len(timed) * BATCH / decoder.decode(timed)
    print(f"then came {rate:.0f} tokens a second, in {BATCH} sequences")


if __name__ == "__main__":
    # cuDNN's attention makes a new plan for each length, which no one would decode with.
    with torch.inference_mode(), sdpa_kernel(SDPBackend.FLASH_ATTENTION):
        main()
