"""Known mistakes in convolutional and recurrent layers."""

import numpy as np
import solution

from autograder.testing import mistake

# conv_output_size


@mistake(of="conv_output_size", hint="You are one short. The kernel's first position, before any stride, counts too.")
def counts_only_moves(size, kernel, stride, pad):
    return solution.conv_output_size(size, kernel, stride, pad) - 1


@mistake(of="conv_output_size", hint="The padding is counted once. It is added at both ends of the side.")
def pads_one_end(size, kernel, stride, pad):
    solution.conv_output_size(size, kernel, stride, pad)
    return (size + pad - kernel) // stride + 1


@mistake(of="conv_output_size", hint="This is rounded up. A last window that would stick out does not count.")
def rounds_up(size, kernel, stride, pad):
    return int(np.ceil((solution.conv_output_size(size, kernel, 1, pad) - 1) / stride)) + 1


@mistake(of="conv_output_size", hint="The answer has a fraction. A count of positions is rounded down.")
def not_rounded(size, kernel, stride, pad):
    return (solution.conv_output_size(size, kernel, 1, pad) - 1) / stride + 1


@mistake(of="conv_output_size", hint="A kernel that does not fit gets a count of 0 or less. Raise ValueError instead.")
def never_raises(size, kernel, stride, pad):
    return (size + 2 * pad - kernel) // stride + 1


# conv2d


@mistake(of="conv2d", hint="The kernel is turned by 180 degrees, as in a true convolution. Use it as it stands.")
def flips_kernel(X, W, b, stride=1, pad=0):
    return solution.conv2d(X, W[..., ::-1, ::-1], b, stride, pad)


@mistake(of="conv2d", hint="The bias is missing. Each output of filter f gets b[f].")
def no_bias(X, W, b, stride=1, pad=0):
    return solution.conv2d(X, W, 0 * b, stride, pad)


@mistake(of="conv2d", hint="The bias is added once for each weight of the filter. Add it once, after the sum.")
def bias_inside_sum(X, W, b, stride=1, pad=0):
    return solution.conv2d(X, W, b * W[0].size, stride, pad)


@mistake(of="conv2d", hint="The shape is right, but the windows are one pixel apart. Window i starts at i * stride.")
def windows_ignore_stride(X, W, b, stride=1, pad=0):
    rows, columns = solution.conv2d(X, W, b, stride, pad).shape[2:]
    return solution.conv2d(X, W, b, 1, pad)[..., :rows, :columns]


@mistake(of="conv2d", hint="Only the last channel reaches the output. A filter adds up over all the channels.")
def last_channel_only(X, W, b, stride=1, pad=0):
    return solution.conv2d(X[:, -1:], W[:, -1:], b, stride, pad)


# conv2d_vectorised


def _windows(X, W, stride, pad):
    """With shape (n, channels, out_height, out_width, kh, kw)."""
    windows = np.lib.stride_tricks.sliding_window_view(solution._padded(X, pad), W.shape[2:], axis=(2, 3))
    return windows[:, :, ::stride, ::stride]


@mistake(of="conv2d_vectorised", hint="Each output pixel takes a turn of a loop.")
def pixel_by_pixel(X, W, b, stride=1, pad=0):
    windows = _windows(X, W, stride, pad)
    out = np.empty((len(X), len(W), *windows.shape[2:4]))
    for i, j in np.ndindex(out.shape[2:]):
        out[..., i, j] = np.einsum("ncuv,fcuv->nf", windows[:, :, i, j], W) + b
    return out


@mistake(of="conv2d_vectorised", hint="Each row of the output takes a turn of a loop.")
def row_by_row(X, W, b, stride=1, pad=0):
    rows = [np.einsum("ncjuv,fcuv->nfj", row, W) for row in np.moveaxis(_windows(X, W, stride, pad), 2, 0)]
    return np.stack(rows, axis=2) + b[:, None, None]


@mistake(of="conv2d_vectorised", hint="apply_along_axis calls its function once for each window.")
def applies_along_windows(X, W, b, stride=1, pad=0):
    windows = np.moveaxis(_windows(X, W, stride, pad), 1, 3)
    flat = windows.reshape(*windows.shape[:3], -1)
    return np.moveaxis(np.apply_along_axis(W.reshape(len(W), -1).dot, 3, flat) + b, 3, 1)


# conv_parameters and receptive_field


@mistake(of="conv_parameters", hint="These are the weights alone. Count the biases too.")
def weights_alone():
    return 16 * 3 * 5 * 5


@mistake(of="conv_parameters", hint="This is the count for one input channel. A filter has weights for each channel.")
def one_channel():
    return 16 * (5 * 5 + 1)


@mistake(of="conv_parameters", hint="This counts a bias for each channel of each filter. Look at the shape of b.")
def bias_for_each_channel():
    return 16 * 3 * (5 * 5 + 1)


@mistake(of="receptive_field", hint="Neighbouring windows overlap, so a layer adds less than its kernel's side.")
def adds_sides():
    return 3 + 3 + 3


@mistake(of="receptive_field", hint="The sides would multiply at a stride of 3. At a stride of 1 the windows overlap.")
def multiplies_sides():
    return 3 * 3 * 3


@mistake(of="receptive_field", hint="This is the area of the square. The question asks for its side.")
def area():
    return solution.receptive_field**2


# conv2d_backward


@mistake(of="conv2d_backward", hint="Where windows overlap, dX keeps one window's share. It should add them all up.")
def overwrites_overlaps(dout, X, W, stride=1, pad=0):
    dpadded = np.zeros_like(solution._padded(X, pad))
    for i, j in np.ndindex(dout.shape[2:]):
        rows, columns = slice(i * stride, i * stride + W.shape[2]), slice(j * stride, j * stride + W.shape[3])
        dpadded[..., rows, columns] = np.tensordot(dout[..., i, j], W, 1)
    dX = dpadded[..., pad : pad + X.shape[2], pad : pad + X.shape[3]]
    return dX, *solution.conv2d_backward(dout, X, W, stride, pad)[1:]


@mistake(of="conv2d_backward", hint="dX still has its padding. Cut the border off, so that it has the shape of X.")
def keeps_padding(dout, X, W, stride=1, pad=0):
    return solution.conv2d_backward(dout, solution._padded(X, pad), W, stride)


@mistake(of="conv2d_backward", hint="dX is empty when pad is 0. A slice such as [pad:-pad] is then [0:0].")
def crops_to_nothing(dout, X, W, stride=1, pad=0):
    dpadded, dW, db = solution.conv2d_backward(dout, solution._padded(X, pad), W, stride)
    return dpadded[..., pad:-pad, pad:-pad], dW, db


@mistake(of="conv2d_backward", hint="dX comes from a kernel that is turned by 180 degrees. dW and db are right.")
def spreads_flipped_kernel(dout, X, W, stride=1, pad=0):
    return solution.conv2d_backward(dout, X, W[..., ::-1, ::-1], stride, pad)


@mistake(of="conv2d_backward", hint="dW and db are means over the images. They should be sums.")
def mean_over_images(dout, X, W, stride=1, pad=0):
    dX, dW, db = solution.conv2d_backward(dout, X, W, stride, pad)
    return dX, dW / len(X), db / len(X)


# max_pool


@mistake(of="max_pool", hint="These are the windows' means. Take the largest value of each.")
def averages(X, size):
    return X.reshape(*X.shape[:2], -1, size, X.shape[3] // size, size).mean(axis=(3, 5))


@mistake(of="max_pool", hint="A window of negative values gives 0. Its largest value is negative too.")
def starts_from_zero(X, size):
    return np.maximum(solution.max_pool(X, size), 0)


@mistake(of="max_pool", hint="The windows overlap. Each should start `size` pixels after the one before.")
def overlapping_windows(X, size):
    return np.lib.stride_tricks.sliding_window_view(X, (size, size), axis=(2, 3)).max(axis=(4, 5))


@mistake(of="max_pool", hint="Your windows are runs of pixels in reading order, not squares. Check any reshape.")
def runs_of_pixels(X, size):
    return X.reshape(*X.shape[:2], X.shape[2] // size, X.shape[3] // size, -1).max(axis=4)


# max_pool_backward


@mistake(of="max_pool_backward", hint="Every pixel gets its window's gradient. Only the largest affects the output.")
def to_every_pixel(dout, X, size):
    return solution._spread(dout, size)


@mistake(of="max_pool_backward", hint="This is the gradient of a mean. The largest pixel should get all of it.")
def shared_equally(dout, X, size):
    return solution._spread(dout, size) / size**2


@mistake(of="max_pool_backward", hint="The right pixels are marked, but with 1. Each should get its window's dout.")
def mask_alone(dout, X, size):
    return solution.max_pool_backward(np.ones_like(dout), X, size)


@mistake(of="max_pool_backward", hint="Each gradient is multiplied by the winner's value. The slope of a maximum is 1.")
def times_the_winner(dout, X, size):
    return solution.max_pool_backward(dout, X, size) * X


# rnn_forward


@mistake(of="rnn_forward", hint="The result starts with h0. It should hold only the T states after it.")
def includes_h0(X, h0, Wx, Wh, b):
    return np.concatenate([h0[None], solution.rnn_forward(X, h0, Wx, Wh, b)])


@mistake(of="rnn_forward", hint="Every step starts from h0. It should start from the state of the step before.")
def never_advances(X, h0, Wx, Wh, b):
    return np.tanh(X @ Wx + h0 @ Wh + b)


@mistake(of="rnn_forward", hint="The first step starts from zeros. It should start from h0.")
def ignores_h0(X, h0, Wx, Wh, b):
    return solution.rnn_forward(X, 0 * h0, Wx, Wh, b)


@mistake(of="rnn_forward", hint="Wh acts as its transpose. States are rows, so they multiply it from the left.")
def transposes_wh(X, h0, Wx, Wh, b):
    return solution.rnn_forward(X, h0, Wx, Wh.T, b)


@mistake(of="rnn_forward", hint="The bias is missing. It goes inside the tanh, at every step.")
def forgets_b(X, h0, Wx, Wh, b):
    return solution.rnn_forward(X, h0, Wx, Wh, 0 * b)


# rnn_backward


def _gradients(dA, X, previous, Wx, dh0):
    return dA @ Wx.T, dh0, np.einsum("tnd,tnh->dh", X, dA), np.einsum("tng,tnh->gh", previous, dA), dA.sum(axis=(0, 1))


def _previous(h0, H):
    return np.concatenate([h0[None], H[:-1]])


def _sweep(dH, slopes, back):
    """The gradient before each tanh, and that of h0. `back` takes a gradient to the step before."""
    dA, carried = np.empty_like(dH), 0
    for t in reversed(range(len(dH))):
        dA[t] = (dH[t] + carried) * slopes[t]
        carried = dA[t] @ back
    return dA, carried


@mistake(of="rnn_backward", hint="Each state gets only its own dH. Add what comes back from the step after it.")
def nothing_carried(dH, X, h0, H, Wx, Wh):
    dA = dH * (1 - H**2)
    return _gradients(dA, X, _previous(h0, H), Wx, dA[0] @ Wh.T)


@mistake(of="rnn_backward", hint="Only the last step's dH is used. Each dH[t] joins the gradient as it passes step t.")
def last_step_only(dH, X, h0, H, Wx, Wh):
    return solution.rnn_backward(np.concatenate([0 * dH[:-1], dH[-1:]]), X, h0, H, Wx, Wh)


@mistake(of="rnn_backward", hint="Your slope is 1 - tanh(H)², but H has been through the tanh already.")
def tanh_twice(dH, X, h0, H, Wx, Wh):
    dA, dh0 = _sweep(dH, 1 - np.tanh(H) ** 2, Wh.T)
    return _gradients(dA, X, _previous(h0, H), Wx, dh0)


@mistake(of="rnn_backward", hint="dWh pairs each step with its own state. Wh multiplied the state of the step before.")
def own_state(dH, X, h0, H, Wx, Wh):
    dA, dh0 = _sweep(dH, 1 - H**2, Wh.T)
    return _gradients(dA, X, H, Wx, dh0)


@mistake(
    of="rnn_backward", hint="In dWh, the first step is paired with the last state, as H[-1] would be. It needs h0."
)
def wraps_around(dH, X, h0, H, Wx, Wh):
    return solution.rnn_backward(dH, X, H[-1], H, Wx, Wh)


@mistake(of="rnn_backward", hint="The gradient goes back through Wh itself. Going back takes its transpose.")
def back_without_transpose(dH, X, h0, H, Wx, Wh):
    return solution.rnn_backward(dH, X, h0, H, Wx, Wh.T)


# rnn_backward_time


@mistake(of="rnn_backward_time", hint="Each dH[t] is carried back to the start on its own.")
def one_sweep_for_each_step(dH, X, h0, H, Wx, Wh):
    dA, dh0, slopes = np.zeros_like(H), np.zeros_like(h0), 1 - H**2
    for last, carried in enumerate(dH):
        for t in range(last, -1, -1):
            share = carried * slopes[t]
            dA[t] += share
            carried = share @ Wh.T
        dh0 += carried
    return _gradients(dA, X, _previous(h0, H), Wx, dh0)


@mistake(of="rnn_backward_time", hint="The slopes of all the steps are computed again at each step.")
def all_slopes_at_each_step(dH, X, h0, H, Wx, Wh):
    dA, carried = np.empty_like(H), 0
    for t in reversed(range(len(H))):
        dA[t] = (dH[t] + carried) * (1 - H**2)[t]
        carried = dA[t] @ Wh.T
    return _gradients(dA, X, _previous(h0, H), Wx, carried)


@mistake(of="rnn_backward_time", hint="Each step moves all the gradients so far, to put its own in front.")
def inserts_in_front(dH, X, h0, H, Wx, Wh):
    dA, carried = [], 0
    for t in reversed(range(len(H))):
        dA.insert(0, (dH[t] + carried) * (1 - H[t] ** 2))
        carried = dA[0] @ Wh.T
    return _gradients(np.array(dA), X, _previous(h0, H), Wx, carried)


# clip_gradients


def _norm(grads):
    return np.linalg.norm(np.concatenate([grad.ravel() for grad in grads]))


@mistake(of="clip_gradients", hint="The norm is right, but the arrays are unchanged. g = g * c only makes a new array.")
def scales_copies(grads, max_norm):
    return _norm(grads)


@mistake(of="clip_gradients", hint="The list gets new arrays, and the old ones keep their values. Scale them in place.")
def replaces_items(grads, max_norm):
    for i, grad in enumerate(grads):
        grads[i] = grad.copy()
    return solution.clip_gradients(grads, max_norm)


@mistake(of="clip_gradients", hint="Each array is clipped by its own norm. Use one factor, from the joint norm.")
def clips_each_array(grads, max_norm):
    norm = _norm(grads)
    for grad in grads:
        solution.clip_gradients([grad], max_norm)
    return norm


@mistake(of="clip_gradients", hint="Gradients within the limit are scaled up to it. Leave those as they are.")
def always_scales(grads, max_norm):
    norm = _norm(grads)
    for grad in grads:
        grad *= max_norm / norm
    return norm


@mistake(of="clip_gradients", hint="This is the norm after clipping. Return the one from before.")
def returns_new_norm(grads, max_norm):
    return min(solution.clip_gradients(grads, max_norm), max_norm)


@mistake(of="clip_gradients", hint="You add the arrays' norms. The joint norm is the root of the sum of all squares.")
def adds_norms(grads, max_norm):
    norm = sum(np.linalg.norm(grad) for grad in grads)
    for grad in grads:
        grad *= max_norm / max(norm, max_norm)
    return norm
