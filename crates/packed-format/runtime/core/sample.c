/* ---- Sampling a clip into a pose. */

void snw_get_clip(const snw_model *model, int clip, snw_clip *out) {
    const file_clip *stored = (const file_clip *)model->sections[CLIPS] + clip;
    out->name = clip_name(model, clip);
    out->frames = u16(stored->frames);
    out->rate = f32(stored->rate);
    out->seconds = out->rate > 0.0f ? (float)(out->frames - 1) / out->rate : 0.0f;
}

int snw_get_event(const snw_model *model, int clip, int event, snw_event *out) {
    const file_event *events = model->events;
    int first = 0;
    for (int end = model->event_count; first < end;) {
        const int middle = first + (end - first) / 2;
        if ((int)u32(events[middle].clip) < clip) first = middle + 1;
        else end = middle;
    }
    if (event >= model->event_count - first || (int)u32(events[first + event].clip) != clip)
        return 0;
    out->name = clip_text(model, events[first + event].name);
    out->seconds = f32(events[first + event].seconds);
    return 1;
}

int snw_get_bounds(const snw_model *model, int clip, snw_bounds *out) {
    if (!model->bounds) return 0;
    const file_bounds *stored = (const file_bounds *)model->bounds + (clip + 1);
    for (int axis = 0; axis < 3; axis++) {
        out->low[axis] = f32(stored->low[axis]) - model->bounds_margin;
        out->high[axis] = f32(stored->high[axis]) + model->bounds_margin;
    }
    return 1;
}

static inline void copy_three(const uint32_t stored[3], float out[3]) {
    out[0] = float_of(u32(stored[0]));
    out[1] = float_of(u32(stored[1]));
    out[2] = float_of(u32(stored[2]));
}

static inline void copy_rest(const file_node *node, snw_joint *joint) {
    copy_three(node->rest, joint->angles);
    copy_three(node->rest + 3, joint->translation);
    copy_three(node->rest + 6, joint->scale);
}

POSING void snw_rest(const snw_model *model, snw_joint *pose) {
    const file_node *node = model->sections[NODES];
    for (int left = model->node_count; left > 0; left--) copy_rest(node++, pose++);
}

/* A time in a clip. Late in a long one, a single float of frames would have too few bits. */
typedef struct {
    int frame;
    float fraction;
    uint32_t progress; /* Through the clip, in 65,536ths. */
} clip_time;

static inline clip_time time_in(const file_clip *clip, float seconds) {
    const int last = u16(clip->frames) - 1;
    const double frames = (double)flush(seconds) * (double)f32(clip->rate);
    clip_time time = {frames > 0 ? last : 0, 0.0f, 0};
    if (frames > 0 && frames < last) {
        time.frame = (int)frames;
        time.fraction = flush((float)(frames - time.frame));
    }
    time.progress = ((uint32_t)time.frame << 16) / u16(clip->frames);
    return time;
}

/* The last key that is not after the frame, or else the first. Each key that is read may miss the
 * cache, so the search widens from where even keys would put it, and then halves. */
SPECIALISED int find_key(key_list keys, clip_time time, int is_curve) {
    if (is_curve && !keys.frame_bits) return time.frame;
    int low = (int)((uint32_t)keys.count * time.progress >> 16), high = low + 1;
    for (int reach = 1; low > 0 && key_frame(keys, low, is_curve) > time.frame; reach *= 2) {
        high = low;
        low = low > reach ? low - reach : 0;
    }
    for (int reach = 1; high < keys.count && key_frame(keys, high, is_curve) <= time.frame;
         reach *= 2) {
        low = high;
        high = high + reach < keys.count ? high + reach : keys.count;
    }
    while (high - low > 1) {
        const int middle = (low + high) >> 1;
        if (key_frame(keys, middle, is_curve) <= time.frame) low = middle;
        else high = middle;
    }
    return low;
}

/* A track's value in a whole frame, and what the next frame adds, in steps. */
typedef struct {
    float value, rise;
} reading;

SPECIALISED reading read_keys(key_list keys, int middle, clip_time time, int is_angle,
                              int is_curve) {
    const int key = find_key(keys, time, is_curve);
    const int from = key_value(keys, key, is_curve), frame = key_frame(keys, key, is_curve);
    reading found = {(float)(middle + from), 0.0f};
    if (key == keys.count - 1 || time.frame < frame) return found;
    const int rise = key_value(keys, key + 1, is_curve) - from;
    const int span = key_frame(keys, key + 1, is_curve) - frame;
    found.rise = (float)(is_angle && !is_curve ? (int16_t)rise : rise);
    if (span == 1) return found;
    found.rise /= (float)span;
    found.value = add_product(found.value, found.rise, (float)(time.frame - frame));
    return found;
}

/* A joint's tracks follow one another. Its angles are read in the whole frame, and then turned
 * together toward the next. */
typedef struct {
    const file_node *nodes;
    snw_joint *pose;
    const float *mask;
    float fraction;
    int node; /* Whose angles are being read, or -1. */
    float rise[3];
} sampler;

static inline int is_wanted(const sampler *reader, int node) {
    return !reader->mask || bits_of(reader->mask[node]) != 0;
}

static inline void finish_angles(sampler *reader) {
    if (reader->node < 0) return;
    advance_angles(reader->nodes[reader->node].order, reader->pose[reader->node].angles,
                   reader->rise, reader->fraction);
}

/* The tracks of one channel add up. */
static inline void add_reading(sampler *reader, int node, int channel, float step, reading found) {
    snw_joint *joint = reader->pose + node;
    if (channel >= 3) {
        float *value = channel < 6 ? &joint->translation[channel - 3] : &joint->scale[channel - 6];
        *value = add_product(*value, step, add_product(found.value, found.rise, reader->fraction));
        return;
    }
    if (node != reader->node) {
        finish_angles(reader);
        reader->node = node;
        reader->rise[0] = reader->rise[1] = reader->rise[2] = 0.0f;
    }
    joint->angles[channel] = wrap(add_product(joint->angles[channel], step, found.value));
    reader->rise[channel] = flush(add_product(reader->rise[channel], step, found.rise));
}

POSING OUT_OF_LINE void sample_tracks(const snw_model *model, const file_clip *clip, clip_time time,
                                      sampler *reader) {
    const file_track *track = (const file_track *)model->sections[TRACKS] + u32(clip->first_track);
    const file_key *first = (const file_key *)model->sections[KEYS] + u32(clip->first_key);
    for (int left = u16(clip->tracks); left > 0; left--, track++) {
        const key_list keys = {(const uint8_t *)first, u16(track->keys), 0, 0};
        const int node = u16(track->channel) / CHANNELS, channel = u16(track->channel) % CHANNELS;
        first += keys.count;
        if (!is_wanted(reader, node)) continue;
        add_reading(reader, node, channel, f32(track->step),
                    read_keys(keys, 0, time, channel < 3, 0));
    }
}

/* A morph's weight is its node's translation along X. */
enum { WEIGHT_CHANNEL = 3 };

POSING OUT_OF_LINE void sample_curves(const snw_model *model, const file_clip *clip, clip_time time,
                                      sampler *reader) {
    const file_curve *curve = (const file_curve *)model->sections[TRACKS] + u32(clip->first_track);
    const uint8_t *first = (const uint8_t *)model->sections[KEYS] + u32(clip->first_key);
    const int frames = u16(clip->frames), frame_bits = bits_for_frames(frames);
    for (int left = u16(clip->tracks); left > 0; left--, curve++) {
        const key_list keys = keys_of(curve, first, frames, frame_bits);
        const int morph = u16(curve->channel) - CHANNELS * model->clip_nodes;
        int node = u16(curve->channel) / CHANNELS, channel = u16(curve->channel) % CHANNELS;
        first += curve_bytes(keys);
        if (morph >= 0) {
            const uint32_t name = ((const uint32_t *)model->clip_morphs)[morph];
            const int own = snw_find_morph(model, clip_text(model, name));
            if (own < 0) continue;
            node = model->first_morph + own;
            channel = WEIGHT_CHANNEL;
        }
        if (!is_wanted(reader, node)) continue;
        const float step = float_of(bits_of(360.0f / 65536) + ((uint32_t)curve->exponent << 23));
        add_reading(reader, node, channel, step,
                    read_keys(keys, (int16_t)u16(curve->middle), time, channel < 3, 1));
    }
}

POSING void snw_sample_masked(const snw_model *model, int clip, float seconds, const float *mask,
                              snw_joint *pose) {
    snw_rest(model, pose);
    if (clip < 0) return;
    const file_clip *stored = (const file_clip *)model->sections[CLIPS] + clip;
    const clip_time time = time_in(stored, seconds);
    sampler reader = {model->sections[NODES], pose, mask, time.fraction, -1, {0, 0, 0}};
    if (model->are_clips_apart) sample_curves(model, stored, time, &reader);
    else sample_tracks(model, stored, time, &reader);
    finish_angles(&reader);
}

void snw_sample(const snw_model *model, int clip, float seconds, snw_joint *pose) {
    snw_sample_masked(model, clip, seconds, NULL, pose);
}

void snw_set_morph(const snw_model *model, snw_joint *pose, int morph, float weight) {
    if (morph >= 0) pose[model->first_morph + morph].translation[0] = weight;
}

float snw_get_morph(const snw_model *model, const snw_joint *pose, int morph) {
    return morph < 0 ? 0.0f : flush(pose[model->first_morph + morph].translation[0]);
}
