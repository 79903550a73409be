package darwinfit

import (
	"context"
	"errors"
)

func estimateTransitions(context.Context, *study) ([]draw, []string, error) {
	return nil, nil, errors.New("darwinfit: the transitions method is not built yet")
}
