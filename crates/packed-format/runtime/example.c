/* Prints one frame of a .snw file's timeline as OBJ:
 *
 *     cc -O2 sinew.c example.c -o example && ./example FILE.snw FRAME
 */
#include <stdio.h>
#include <stdlib.h>

#include "sinew.h"

static void fail(const char *message) {
    fprintf(stderr, "example: %s\n", message);
    exit(1);
}

static void *allocate(int count, size_t size) {
    void *memory = calloc(count > 0 ? (size_t)count : 1, size);
    if (!memory) fail("out of memory");
    return memory;
}

static void *read_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    const long length = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    if (length < 0 || length > 0x7fffffff) fail("cannot read the file");
    void *buffer = allocate((int)length, 1);
    rewind(file);
    *size = fread(buffer, 1, (size_t)length, file);
    fclose(file);
    return buffer;
}

/* Clips lie end to end. A file with none has only frame 0, its rest shape. */
static int sample_timeline(const snw_model *model, long frame, snw_joint *pose) {
    snw_rest(model, pose);
    for (int at = 0; at < model->clip_count && frame >= 0; at++) {
        snw_clip clip;
        snw_get_clip(model, at, &clip);
        if (frame < clip.frames) {
            snw_sample(model, at, (float)frame / clip.rate, pose);
            return 1;
        }
        frame -= clip.frames;
    }
    return model->clip_count == 0 && frame == 0;
}

static void print_faces(const snw_model *model) {
    for (int at = 0; at < model->batch_count; at++) {
        snw_batch batch;
        snw_get_batch(model, at, &batch);
        for (int index = 0; index < 3 * batch.triangle_count; index++) {
            snw_corner corner;
            snw_get_corner(model, batch.first_corner + batch.triangles[index], &corner);
            printf("%s %d//%d%s", index % 3 == 0 ? "f" : "", corner.vertex + 1, corner.vertex + 1,
                   index % 3 == 2 ? "\n" : "");
        }
    }
}

int main(int argc, char **argv) {
    char *end = NULL;
    const long frame = argc == 3 ? strtol(argv[2], &end, 10) : 0;
    if (!end || *end || end == argv[2]) fail("give a .snw file and a frame number");

    size_t size;
    void *buffer = read_file(argv[1], &size);
    snw_model model;
    const snw_status status = snw_open(&model, buffer, size);
    if (status != SNW_OK) fail(snw_explain(status));

    snw_joint *pose = allocate(model.node_count, sizeof *pose);
    snw_matrix *matrices = allocate(model.node_count, sizeof *matrices);
    snw_vertex *vertices = allocate(model.vertex_count, sizeof *vertices);
    if (!sample_timeline(&model, frame, pose)) fail("there is no such frame");
    snw_matrices(&model, pose, matrices);
    snw_skin(&model, matrices, vertices);

    for (int at = 0; at < model.vertex_count; at++) {
        const float *p = vertices[at].position, *n = vertices[at].normal;
        printf("v %.7g %.7g %.7g\nvn %.4f %.4f %.4f\n", (double)p[0], (double)p[1], (double)p[2],
               (double)n[0], (double)n[1], (double)n[2]);
    }
    print_faces(&model);
    free(vertices);
    free(matrices);
    free(pose);
    free(buffer);
    return 0;
}
