/* Stands in for tiny3d when the manual's listings are compiled. */
typedef struct T3DVertPacked T3DVertPacked;
typedef struct T3DMat4 T3DMat4;
void t3d_matrix_push(const void *matrix);
void t3d_matrix_pop(int count);
