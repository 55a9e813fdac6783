__device__ double signed_amount(Charge charge) { return charge.sign * charge.amount; }
